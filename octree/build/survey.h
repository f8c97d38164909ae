#pragma once

#include "octree/build/grid_fit.h"
#include "octree/build/source_set.h"
#include "octree/reporter.h"

namespace octavo {

/// The part of a triangle that lies in a box.
class ClippedTriangle {
 public:
  ClippedTriangle(const Corners& corners, const Box& box);

  /// The sum of its areas as seen along the three axes. Over a voxel's face, it is the number of
  /// voxels that it touches on average.
  [[nodiscard]] double shadow_area() const;
  /// Needs a shadow area above 0.
  [[nodiscard]] glm::dvec3 centre() const;

 private:
  void clip(int axis, double limit, double side);

  std::array<glm::dvec3, 12> points_;  // three corners, one more for each side, and spare
  size_t count_ = 3;
};

/// What one pass over the input tells, before there is a grid.
struct Survey {
  /// Geometry outside `crop` has no shadow area.
  Survey(const SourceSet& sources, const std::optional<Box>& crop, Reporter& reporter);

  Box bounds;
  u64 triangle_count = 0;
  std::vector<bool> is_material_used;
  std::vector<double> shadow_area_before_block{0};  // and the total last
};

}  // namespace octavo
