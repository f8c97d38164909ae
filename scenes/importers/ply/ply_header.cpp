#include "scenes/importers/ply/ply_header.h"

#include <utility>

#include "octree/base/error.h"
#include "octree/base/text/text_blocks.h"

namespace octavo {
namespace {

constexpr u64 kMaxHeaderLines = 10'000;

Scalar parse_type(std::string_view word) {
  constexpr std::array kNames = {"char",  "uchar",  "short",   "ushort", "int",   "uint",
                                 "float", "double", "int8",    "uint8",  "int16", "uint16",
                                 "int32", "uint32", "float32", "float64"};
  const auto* found = std::find(kNames.begin(), kNames.end(), lower_case(word));
  if (found == kNames.end()) throw Error("{} is not a type of PLY", quoted_text(word));
  return static_cast<Scalar>((found - kNames.begin()) % 8);
}

PlyHeader::Encoding parse_encoding(std::string_view word) {
  constexpr std::array kNames = {"ascii", "binary_little_endian", "binary_big_endian"};
  const auto* found = std::find(kNames.begin(), kNames.end(), lower_case(word));
  if (found == kNames.end()) throw Error("{} is not a format of PLY", quoted_text(word));
  return static_cast<PlyHeader::Encoding>(found - kNames.begin());
}

}  // namespace

std::optional<size_t> PlyHeader::Element::find(
    std::initializer_list<std::string_view> names) const {
  for (size_t index = 0; index < properties.size(); ++index) {
    if (std::find(names.begin(), names.end(), properties[index].name) != names.end()) return index;
  }
  return std::nullopt;
}

std::string PlyHeader::Element::quoted_names() const {
  std::string names;
  for (const Property& property : properties) names += (names.empty() ? "" : " ") + property.name;
  return quoted_text(names);
}

size_t PlyHeader::Element::least_bytes() const {
  size_t bytes = 0;
  for (const Property& property : properties)
    bytes += size_of(property.count_type.value_or(property.type));
  return bytes;
}

void PlyHeader::parse(std::string_view keyword, std::string_view rest) {
  if (keyword == "format") {
    encoding = parse_encoding(take_word(rest));
  } else if (keyword == "element") {
    const std::string name = lower_case(take_word(rest));
    elements.push_back({name, take_count(rest, "an element"), {}});
  } else if (keyword == "property") {
    if (elements.empty()) throw Error("a property comes before any element");
    Property property{};
    std::string_view type = take_word(rest);
    if (lower_case(type) == "list") {
      property.count_type = parse_type(take_word(rest));
      type = take_word(rest);
    }
    property.type = parse_type(type);
    property.name = lower_case(take_word(rest));
    // A packed colour may be a signalling NaN as a float, which a conversion would change.
    if (encoding != Encoding::kText && property.type == Scalar::kF32 &&
        (property.name == "rgb" || property.name == "rgba") && !property.count_type)
      property.type = Scalar::kU32;
    elements.back().properties.push_back(property);
  } else if (keyword == "comment" && lower_case(take_word(rest)) == "texturefile") {
    textures.emplace_back(trimmed(rest));
  } else if (!keyword.empty() && keyword.find_first_of("0123456789-") == 0) {
    throw Error("the data begins, but the header has no end_header");
  }
}

PlyHeader::PlyHeader(const File& file) {
  FileReader reader(file, TextBlocks(file).position());
  // If lines end in a bare CR, an LF after the last one is data.
  bool only_cr = false;
  for (bool has_begun = false;;) {
    const u64 start = reader.position;
    const std::string line = reader.take_line(only_cr);
    std::string_view rest = line;
    const std::string keyword = lower_case(take_word(rest));
    if (++line_count > kMaxHeaderLines)
      throw Error("{}: the header has over {} lines", file.name(), kMaxHeaderLines);
    if (keyword.empty()) continue;
    if (!has_begun && keyword != "ply")
      throw Error("{} is not a PLY file: it does not begin with \"ply\"", file.name());
    if (keyword == "end_header") break;
    if (!std::exchange(has_begun, true))
      only_cr = reader.position == start + line.size() + 1 &&
                FileReader(file, reader.position - 1).take<char>() == '\r';
    try {
      // Unknown lines and properties are passed over, so a stray byte must not make one of a known
      // one.
      const auto is_control = [](u8 letter) { return letter < ' ' && letter != '\t'; };
      if (keyword != "comment" && keyword != "obj_info" &&
          (std::ranges::any_of(line, is_control) || line.find("\u00A0") != std::string::npos))
        throw Error("{} has a control character or a no-break space", quoted_text(line));
      parse(keyword, rest);
    } catch (const Error& cause) {
      throw Error("{}:{}: {}", file.name(), line_count, cause.what());
    }
  }
  body_position = reader.position;
  for (const Element& element : elements) {
    const size_t least =
        encoding == Encoding::kText ? element.properties.size() : element.least_bytes();
    reader.expect(element.count, least, "of the element " + quoted_text(element.name));
    reader.position += element.count * least;
  }
}

}  // namespace octavo
