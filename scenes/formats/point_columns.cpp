#include "scenes/formats/point_columns.h"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <utility>

#include "octree/error.h"
#include "scenes/words.h"

namespace octavo {
namespace {

using Rows = std::vector<std::vector<double>>;

template <typename Test>
bool all_rows(const Rows& rows, size_t column, const Test& test) {
  return std::all_of(rows.begin(), rows.end(), [&](const auto& row) {
    return test(glm::dvec3(row[column], row[column + 1], row[column + 2]));
  });
}

// Pure red, green and blue are of unit length too, so some must lean.
bool are_normals(const Rows& rows, size_t column) {
  return all_rows(rows, column,
                  [](const glm::dvec3& v) {
                    return !(std::abs(glm::length(v) - 1) > 0.02) || v == glm::dvec3(0);
                  }) &&
         !all_rows(rows, column, [](const glm::dvec3& v) { return v == glm::abs(glm::floor(v)); });
}

bool are_colors(const Rows& rows, size_t column) {
  const auto is_within = [](const glm::dvec3& v, double top) {
    return glm::clamp(v, 0.0, top) == v;
  };
  return all_rows(rows, column, [&](const glm::dvec3& v) { return is_within(v, 1); }) ||
         all_rows(rows, column,
                  [&](const glm::dvec3& v) { return is_within(v, 65535) && v == glm::floor(v); });
}

// How much the three differ within rows. The parts of a colour go together.
double disagreement(const Rows& rows, size_t column) {
  double sum = 0;
  for (const auto& row : rows)
    sum += std::abs(row[column] - row[column + 1]) + std::abs(row[column + 1] - row[column + 2]);
  return sum;
}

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

void Delimiting::split(std::string_view line, std::vector<std::string_view>& fields) const {
  fields.clear();
  if (separator == ' ') {
    for (std::string_view word; !(word = take_word(line)).empty();) fields.push_back(word);
    return;
  }
  for (size_t start = 0; start <= line.size();) {
    const size_t closed = line.substr(start).starts_with('"') ? line.find('"', start + 1) : start;
    const size_t end = std::min(line.find(separator, std::min(closed, line.size())), line.size());
    std::string_view field = trimmed(line.substr(start, end - start));
    if (field.size() >= 2 && field.front() == '"' && field.back() == '"')
      field = trimmed(field.substr(1, field.size() - 2));
    fields.push_back(field);
    start = end + 1;
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
}

std::optional<double> Delimiting::number(std::string_view field) {
  if (field.starts_with('+')) field.remove_prefix(1);
  double value = 0;
  const auto [end, failure] = fast_float::from_chars_advanced(
      field.data(), field.data() + field.size(), value,
      fast_float::parse_options(fast_float::chars_format::general,
                                field.find(',') != std::string_view::npos ? ',' : '.'));
  return failure == std::errc() && end == field.data() + field.size() ? std::optional(value)
                                                                      : std::nullopt;
}

// A comma is a decimal one wherever something else parts the numbers, or quotes hold them.
std::optional<Delimiting> Delimiting::of_row(std::string_view line) {
  std::vector<std::string_view> fields;
  for (const char separator : {';', '\t', ' ', ',', '|'}) {
    const Delimiting way{separator};
    way.split(line, fields);
    const auto is_number = [](std::string_view field) { return number(field).has_value(); };
    // Runs of tabs align columns, and are no empty fields.
    const bool has_gaps = separator == '\t' && std::count(fields.begin(), fields.end(), "") > 0;
    const bool has_trailing_commas =
        separator != ',' && !fields.empty() && fields[0].ends_with(',');
    const auto* const end = fields.data() + fields.size();
    const auto* const first = std::find_if(std::as_const(fields).data(), end, is_number);
    if (!has_gaps && !has_trailing_commas && end - first >= 3 &&
        std::all_of(first, first + 3, is_number))
      return way;
  }
  return std::nullopt;
}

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

PointColumns PointColumns::judged(const Rows& rows, bool is_pts) {
  const size_t count = rows[0].size();
  const auto triple = [](size_t first) { return Triple{first, first + 1, first + 2}; };
  PointColumns columns;
  size_t first = 3;
  size_t end = count;
  if (count >= 6 && are_normals(rows, count - 3)) {
    columns.normal = triple(end -= 3);
  } else if (count >= 6 && are_normals(rows, 3)) {
    columns.normal = triple(3);
    first += 3;
  }
  // One more than a colour is an intensity before it, as in PTS, or anything after it.
  const bool may_lead = end - first >= 4 && are_colors(rows, first + 1);
  if (end - first >= 3 && are_colors(rows, first) &&
      !(may_lead && (is_pts || disagreement(rows, first + 1) < disagreement(rows, first)))) {
    columns.color = triple(first);
  } else if (end > first) {
    columns.intensity = first;
    if (may_lead) columns.color = triple(first + 1);
  }
  return columns;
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
  std::vector<std::string_view> names(count, "-");
  const auto name = [&](const std::optional<Triple>& columns,
                        const std::array<std::string_view, 3>& parts) {
    for (size_t part = 0; columns && part < 3; ++part) names[(*columns)[part]] = parts[part];
  };
  name(position, {"x", "y", "z"});
  name(color, {"r", "g", "b"});
  name(normal, {"nx", "ny", "nz"});
  if (intensity) names[*intensity] = "intensity";
  return fmt::format("{}", fmt::join(names, " "));
}

}  // namespace octavo
