#pragma once

#include <map>

#include "octree/base/color.h"
#include "octree/base/io/scratch.h"
#include "octree/builder/input/source.h"
#include "scenes/importers/common/color_range.h"
#include "scenes/importers/common/regrouped_array.h"

namespace octavo {

struct MeshVertex {
  static constexpr u32 kNoColor = ~0U;

  void set_color(const glm::dvec3& values);

  glm::dvec3 position{0};
  /// A reading for each of ColorRange::kWhites, since only a whole file tells how far its colours
  /// run.
  std::array<u32, 3> colors{kNoColor, kNoColor, kNoColor};
};

/// Indices of a vertex, a texture coordinate and a normal. The last two may be kNoIndex.
using MeshCorner = std::array<u32, 3>;
constexpr u32 kNoIndex = ~0U;

glm::vec2 finite_uv(double u, double v);

/// Polygons over shared vertices, all in scratch space, as a source of triangles. An importer
/// fills it, and makes sure that every index is in range before it is read.
class IndexedMesh : public Source {
 public:
  explicit IndexedMesh(ScratchSpace& space)
      : vertices(space),
        uvs(space),
        normals(space),
        faces_(space),
        blocks_(space),
        vertex_normals_(space) {}

  static constexpr size_t kMaxFaceCorners = 16384;

  void add_face(std::span<const MeshCorner> corners, u32 material,
                u32 color = MeshVertex::kNoColor);
  /// Vertices that stand alone. If there are normals, each has that of its own index.
  void add_points(u64 first_vertex, u64 count);
  void choose_color_reading(float white);
  /// Call after the last face.
  void flush_faces();

  /// With `wants_normals`, corners without one get the mean of the faces around their vertex,
  /// unless those meet in a crease.
  void prepare(Workspace& workspace, bool wants_normals) override;
  [[nodiscard]] size_t block_count() const override { return blocks_.size() / sizeof(Block); }
  [[nodiscard]] size_t triangles_in(size_t block) const {
    return blocks_.item<Block>(block).triangle_count;
  }
  void read_block(size_t block, std::vector<Triangle>& triangles) const override;
  [[nodiscard]] size_t point_block_count() const override { return point_blocks_.size(); }
  [[nodiscard]] size_t points_in(size_t block) const { return point_blocks_[block].second; }
  void read_points(size_t block, std::vector<Point>& points) const override;
  [[nodiscard]] u32 up_axis() const override { return up; }
  [[nodiscard]] std::vector<Material> materials() const override;
  [[nodiscard]] std::vector<Path> files() const override { return source_files; }

  Scratch vertices;  // MeshVertex
  Scratch uvs;       // glm::vec2
  Scratch normals;   // u32 from pack_normal(), or 0
  u32 up = 1;
  /// As glTF does. Otherwise a vertex's colour or a texture is used alone.
  bool multiplies_colors = false;
  std::vector<Material> face_materials;
  std::vector<Path> source_files;

 private:
  struct Block {
    u64 position = 0;
    u32 size = 0;
    u32 triangle_count = 0;
    u32 lowest_vertex = kNoIndex;
    u32 highest_vertex = 0;
  };
  struct Faces {
    std::vector<MeshCorner> corners;  // with one of no indices before each face
    std::vector<MeshCorner> heads;
  };

  struct WeighedBlock;

  [[nodiscard]] Faces read_faces(size_t block) const;
  /// `kind` is the place in a MeshCorner of the array's index.
  void regroup_if_scattered(const Scratch& array, size_t item_bytes, size_t kind,
                            Workspace& workspace);
  template <typename Item>
  std::vector<Item> at_corners(const Scratch& array, size_t kind, size_t block,
                               const Faces& faces) const;

  void estimate_normals(Workspace& workspace);
  void weigh_blocks(u64 first_vertex, u64 end_vertex,
                    const std::function<void(const WeighedBlock&)>& visit) const;

  // Each face is a MeshCorner that holds its corner count, material and colour, and then its
  // corners.
  Scratch faces_;
  Scratch blocks_;
  Scratch vertex_normals_;
  std::map<const Scratch*, RegroupedArray> regrouped_;
  size_t color_reading_ = 0;
  std::vector<std::pair<u64, size_t>> point_blocks_;
  bool lacks_normals_ = false;
  Block pending_block_;
  std::vector<MeshCorner> pending_;
};

}  // namespace octavo
