#include "scenes/importers/obj/obj_block.h"

#include <algorithm>
#include <charconv>

#include "octree/base/error.h"
#include "octree/base/io/file.h"
#include "octree/base/text/words.h"
#include "scenes/importers/common/point_list.h"

namespace octavo {
namespace {

// Statements that say nothing about where surfaces are or what they look like here.
constexpr std::array<std::string_view, 5> kIgnored = {"g", "o", "s", "mg", "usemap"};

// Reads up to N numbers, and returns how many the line has.
template <size_t N>
size_t take_numbers(std::string_view rest, std::array<double, N>& values, bool may_be_any = false) {
  size_t count = 0;
  for (; const auto value = take_number(rest, may_be_any); ++count) {
    if (count < N) values[count] = *value;
  }
  return count;
}

glm::vec2 parse_uv(std::string_view rest) {
  std::array<double, 2> values{};
  if (take_numbers(rest, values, true) == 0) throw Error("a texture coordinate needs a number");
  return finite_uv(values[0], values[1]);
}

// Exporters write zeros or NaN where a normal is undefined; the face's own then serves.
u32 parse_normal(std::string_view rest) {
  std::array<double, 3> values{};
  if (const size_t count = take_numbers(rest, values, true); count < 3) {
    throw Error("a normal needs 3 numbers, and this has {}", count);
  }
  return normal_or_none({values[0], values[1], values[2]});
}

// "v", "v/vt", "v//vn" or "v/vt/vn".
ObjIndices parse_corner(std::string_view word) {
  ObjIndices indices{};
  const char* at = word.data();
  const char* end = at + word.size();
  for (size_t kind = 0; kind < indices.size(); ++kind, ++at) {
    if (at != end && *at == '+') ++at;
    const auto [after, failure] = std::from_chars(at, end, indices[kind]);
    if (failure != std::errc() && (kind == 0 || after != at)) break;
    if (kind == 0 && indices[0] == 0)
      throw Error("vertex index 0 is out of range: indices start at 1");
    at = after;
    if (at == end) return indices;
    if (*at != '/') break;
  }
  throw Error("{} is not a corner of a face, such as 7, 7/2 or 7/2/5", quoted_text(word));
}

}  // namespace

void ObjBlock::clear() {
  vertices.clear();
  uvs.clear();
  normals.clear();
  faces.clear();
  corners.clear();
  material_uses.clear();
  libraries.clear();
  color_range = {};
  skipped = {};
}

void ObjBlock::parse(std::string_view line, u32 index) {
  std::string_view rest = line;
  std::string_view keyword = take_word(rest);
  std::string lower;
  if (keyword != "v" && keyword != "f") {
    // Files that were joined end to end can have a BOM at any line.
    if (keyword.starts_with("\xEF\xBB\xBF")) keyword.remove_prefix(3);
    keyword = lower = lower_case(keyword);
  }
  if (keyword == "v") {
    parse_vertex(rest);
  } else if (keyword == "f") {
    if (!parse_face(rest, index)) skipped.add(line, index);
  } else if (keyword == "vt") {
    uvs.push_back(parse_uv(rest));
  } else if (keyword == "vn") {
    normals.push_back(parse_normal(rest));
  } else if (keyword == "usemtl") {
    material_uses.push_back({faces.size(), std::string(trimmed(rest))});
  } else if (keyword == "mtllib") {
    libraries.emplace_back(trimmed(rest));
  } else if (keyword.size() > 1 && keyword[0] == 'v' &&
             keyword.find_first_of(",;-.0123456789") == 1) {
    // Skipping a vertex would shift every later index.
    throw Error("{} is not a vertex: put spaces between its values", quoted_text(line));
  } else if (!keyword.empty() &&
             std::find(kIgnored.begin(), kIgnored.end(), keyword) == kIgnored.end()) {
    skipped.add(line, index);
  }
}

// "x y z", then either a weight, or a colour from 0 to 1 or from 0 to 255, and perhaps its alpha.
void ObjBlock::parse_vertex(std::string_view rest) {
  std::array<double, 6> values{};
  const size_t count = take_numbers(rest, values);
  if (count < 3) throw Error("a vertex needs 3 coordinates, and this has {}", count);
  MeshVertex& vertex = vertices.emplace_back(MeshVertex{{values[0], values[1], values[2]}});
  if (count < values.size()) return;
  vertex.set_color({values[3], values[4], values[5]});
  color_range.add(glm::dvec3(values[3], values[4], values[5]));
}

bool ObjBlock::parse_face(std::string_view rest, u32 line) {
  const size_t first = corners.size();
  for (std::string_view word; !(word = take_word(rest)).empty();)
    corners.push_back(parse_corner(word));
  const size_t count = corners.size() - first;
  if (count < 3) {
    corners.resize(first);
    return false;
  }
  faces.push_back({static_cast<u32>(count),
                   line,
                   {static_cast<u32>(vertices.size()), static_cast<u32>(uvs.size()),
                    static_cast<u32>(normals.size())}});
  return true;
}

}  // namespace octavo
