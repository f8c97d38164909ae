#pragma once

#include "octree/builder/encode/brick.h"
#include "octree/builder/triangles/raster.h"
#include "octree/builder/triangles/surfaces.h"
#include "octree/builder/triangles/triangle_patches.h"

namespace octavo {

/// Adds one triangle's voxels to bricks, with the attributes of its nearest point to each.
class TrianglePainter {
 public:
  /// `triangle` is in voxel units. It and `surface` must outlive the painter.
  TrianglePainter(const Triangle& triangle, const Surface& surface, const glm::ivec3& resolution,
                  bool has_surface);

  /// The colour and emission of a triangle that has the same ones all over.
  static std::optional<Brick::Paint> plain_paint(const Triangle& triangle, const Surface& surface);

  [[nodiscard]] u64 touched_children(const Cube& cube) const {
    return raster_.touched_children(cube);
  }
  void paint(const Cube& cube, Brick& brick, TextureSampler& sampler) const;

 private:
  // Calls add(index in the brick).
  template <typename Add>
  void for_each_voxel(const Cube& cube, const Add& add) const;
  void add_voxels(const Cube& cube, Brick& brick, TextureSampler& sampler) const;
  void paint_varying(const Cube& cube, Brick& brick, TextureSampler& sampler) const;

  const Triangle& triangle_;
  const Surface& surface_;
  TriangleRaster raster_;
  Float4 face_normal_{};
  float weight_;
  std::optional<TrianglePatches> patches_;  // none for cubes
};

}  // namespace octavo
