#pragma once

#include "octree/build/source.h"
#include "octree/color.h"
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
      : vertices(space), uvs(space), normals(space), faces_(space), vertex_normals_(space) {}

  void add_face(std::span<const MeshCorner> corners, u32 material);
  /// Call after the last face.
  void flush_faces();

  /// Corners without a normal get the mean of the faces around their vertex, unless those meet in a
  /// crease.
  void estimate_normals(Workspace& workspace) override;
  [[nodiscard]] size_t block_count() const override { return blocks_.size(); }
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
  struct Block {
    u64 position;
    u32 size;
    u32 lowest_vertex;
    u32 highest_vertex;
  };
  struct Faces {
    std::vector<MeshCorner> corners;  // with one of no indices before each face
    std::vector<std::array<u32, 2>> counts_and_materials;
  };

  [[nodiscard]] Faces read_faces(size_t block) const;
  void sum_normals(u32 first_vertex, std::span<Float4> sums) const;

  // Each face is a MeshCorner that holds its corner count and material, and then its corners.
  Scratch faces_;
  Scratch vertex_normals_;
  bool lacks_normals_ = false;
  std::vector<Block> blocks_;
  Block pending_block_{0, 0, kNoIndex, 0};
  std::vector<MeshCorner> pending_;
  size_t pending_triangles_ = 0;
};

}  // namespace octavo
