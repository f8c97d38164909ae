// The statements of one block of an OBJ file, parsed without knowing the blocks before it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "octree/base/text/tally.h"
#include "scenes/importers/common/indexed_mesh.h"

namespace octavo {

/// Indices of a vertex, a texture coordinate and a normal.
using ObjIndices = std::array<std::int64_t, 3>;
constexpr std::array<std::string_view, 3> kObjIndexNames = {"vertex", "texture coordinate",
                                                            "normal"};

struct ObjBlock {
  struct Face {
    u32 corner_count;
    u32 line;
    std::array<u32, 3> counts_before;  // of the block's vertices, coordinates and normals
  };
  struct MaterialUse {
    size_t first_face;
    std::string name;
  };

  void clear();
  void parse(std::string_view line, u32 index);

  std::vector<MeshVertex> vertices;
  std::vector<glm::vec2> uvs;
  std::vector<u32> normals;  // from pack_normal(), or 0 if unusable
  std::vector<Face> faces;
  std::vector<ObjIndices> corners;  // as written; 0 where left out
  std::vector<MaterialUse> material_uses;
  std::vector<std::string> libraries;
  ColorRange color_range;
  SkippedLines skipped;

 private:
  void parse_vertex(std::string_view rest);
  /// Returns false if it has too few corners.
  bool parse_face(std::string_view rest, u32 line);
};

}  // namespace octavo
