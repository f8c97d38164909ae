#include "scenes/importers/point_text/point_columns.h"

#include <fmt/format.h>

#include "octree/base/error.h"
#include "octree/base/text/words.h"

namespace octavo {
namespace {

// Without the marks, units and words around it that programs add: "//X", "x (m)", "Point X".
std::string bare_name(std::string_view field) {
  std::string name = lower_case(field.substr(0, field.find_first_of("([", 1)));
  std::erase_if(name, [](char letter) { return std::isalnum(static_cast<u8>(letter)) == 0; });
  for (const std::string_view prefix : {"position", "point", "pos", "coord", "scalar", "color"}) {
    if (name.starts_with(prefix)) name.erase(0, prefix.size());
  }
  return name;
}

}  // namespace

std::optional<PointColumns> PointColumns::named(std::string_view header,
                                                const Delimiting& delimiting) {
  header.remove_prefix(std::min(header.find_first_not_of("#/% "), header.size()));
  std::vector<std::string_view> fields;
  delimiting.split(header, fields);
  std::vector<std::string> names;
  for (const std::string_view field : fields) {
    if (delimiting.separator != ' ' || field.find_first_of("([") != 0)
      names.push_back(bare_name(field));
  }
  const auto find = [&](std::initializer_list<std::string_view> choices) -> std::optional<size_t> {
    for (const std::string_view choice : choices) {
      const auto found = std::find(names.begin(), names.end(), choice);
      if (found != names.end()) return static_cast<size_t>(found - names.begin());
    }
    return std::nullopt;
  };
  const auto all_of = [](std::optional<size_t> a, std::optional<size_t> b,
                         std::optional<size_t> c) {
    return a && b && c ? std::optional(Triple{*a, *b, *c}) : std::nullopt;
  };
  const auto position =
      all_of(find({"x", "easting", "east", "e"}), find({"y", "northing", "north", "n"}),
             find({"z", "elevation", "elev", "height", "altitude", "alt", "h"}));
  if (!position && find({"lat", "latitude"}) && find({"lon", "long", "lng", "longitude"}))
    throw Error(
        "its points are in degrees of latitude and longitude: project them to metres first");
  if (!position) return std::nullopt;
  return PointColumns{
      *position,
      all_of(find({"r", "red", "rf"}), find({"g", "green", "gf"}), find({"b", "blue", "bf"})),
      all_of(find({"nx", "normalx"}), find({"ny", "normaly"}), find({"nz", "normalz"})),
      find({"intensity", "i", "reflectance"})};
}

PointColumns PointColumns::listed(std::string_view list) {
  constexpr std::array kNames = {"x",  "y",  "z",  "r",         "g",     "b",
                                 "nx", "ny", "nz", "intensity", "class", "skip"};
  const std::string lower = lower_case(list);
  std::vector<std::string_view> names;
  Delimiting{','}.split(lower, names);
  for (const std::string_view name : names) {
    if (std::find(kNames.begin(), kNames.end(), name) == kNames.end())
      throw Error("{} is not one of {}", quoted_text(name), fmt::join(kNames, ", "));
    if (name != "skip" && std::count(names.begin(), names.end(), name) > 1)
      throw Error("{} is there twice", name);
  }
  const std::optional<PointColumns> columns = named(lower, Delimiting{','});
  if (!columns) throw Error("the columns need an x, a y and a z");
  const auto has_any = [&](std::initializer_list<std::string_view> parts) {
    return std::ranges::find_first_of(names, parts) != names.end();
  };
  if (has_any({"r", "g", "b"}) != columns->color.has_value() ||
      has_any({"nx", "ny", "nz"}) != columns->normal.has_value())
    throw Error("a colour needs r, g and b, and a normal nx, ny and nz");
  return *columns;
}

Point::Kind PointColumns::kind() const {
  if (color) return Point::kColor;
  return intensity ? Point::kIntensity : Point::kBare;
}

size_t PointColumns::needed_count() const {
  size_t last = color ? 0 : intensity.value_or(0);
  for (const Triple& columns : {position, color.value_or(position), normal.value_or(position)})
    last = std::max({last, columns[0], columns[1], columns[2]});
  return last + 1;
}

std::string PointColumns::describe(size_t count) const {
  std::vector<std::string_view> names(count, "skip");
  const auto name = [&](const std::optional<Triple>& columns,
                        const std::array<std::string_view, 3>& parts) {
    for (size_t part = 0; columns && part < 3; ++part) names[(*columns)[part]] = parts[part];
  };
  name(position, {"x", "y", "z"});
  name(color, {"r", "g", "b"});
  name(normal, {"nx", "ny", "nz"});
  if (intensity) names[*intensity] = "intensity";
  return fmt::format("{}", fmt::join(names, ","));
}

}  // namespace octavo
