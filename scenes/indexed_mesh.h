#pragma once

#include "octree/build/source.h"
#include "octree/io/scratch.h"

namespace octavo {

struct MeshVertex {
  static constexpr u32 kNoColor = ~0U;

  glm::dvec3 position;
  /// Two readings, since only a whole file tells whether its colours run to 1 or to 255.
  std::array<u32, 2> colors{kNoColor, kNoColor};
};

/// Indices of a vertex, a texture coordinate and a normal. The last two may be kNoIndex.
using MeshCorner = std::array<u32, 3>;
constexpr u32 kNoIndex = ~0U;

/// Polygons over shared vertices, all in scratch space, as a source of triangles. An importer
/// fills it, and makes sure that every index is in range before it is read.
class IndexedMesh : public Source {
 public:
  explicit IndexedMesh(ScratchSpace& space)
      : vertices(space), uvs(space), normals(space), faces_(space) {}

  void add_face(std::span<const MeshCorner> corners, u32 material);
  /// Call after the last face.
  void flush_faces();

  [[nodiscard]] size_t block_count() const override { return block_ends_.size() - 1; }
  void read_block(size_t block, std::vector<Triangle>& triangles) const override;
  [[nodiscard]] std::vector<Material> materials() const override;
  [[nodiscard]] std::vector<Path> files() const override { return source_files; }

  Scratch vertices;  // MeshVertex
  Scratch uvs;       // glm::vec2
  Scratch normals;   // u32 from pack_normal(), or 0
  size_t color_reading = 0;
  std::vector<Material> face_materials;
  std::vector<Path> source_files;

 private:
  // Each face is a MeshCorner that holds its corner count and material, and then its corners.
  Scratch faces_;
  std::vector<u64> block_ends_{0};
  std::vector<MeshCorner> pending_;
  size_t pending_triangles_ = 0;
};

}  // namespace octavo
