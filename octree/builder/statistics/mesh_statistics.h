#pragma once

#include "octree/builder/input/source_set.h"
#include "octree/builder/triangles/clipping.h"

namespace octavo {

/// How much of triangles there is. The voxels that they touch grow with each part: a sliver has no
/// area to speak of, and a speck no length.
struct Footprint {
  Footprint() = default;
  explicit Footprint(const Corners& corners);
  /// Of the part in `box`.
  Footprint(const Corners& corners, const Box& box);

  void add(const Footprint& other) {
    shadow_area += other.shadow_area;
    length += other.length;
    count += other.count;
  }
  /// About as many as they touch if none shares a voxel with another.
  [[nodiscard]] double voxels(double voxel_size) const {
    return (shadow_area / voxel_size + length) / voxel_size + count;
  }

  double shadow_area = 0;
  double length = 0;  // the three sides of their boxes
  double count = 0;
};

/// What one pass over the triangles tells, before there is a grid. Shapes count for the bounds.
struct MeshStatistics {
  /// Geometry outside `crop` has no footprint.
  MeshStatistics(const SourceSet& sources, const std::optional<Box>& crop, Reporter& reporter);

  Box bounds;
  std::array<Box, 3> bounds_by_up_axis;  // of the sources' formats
  u64 triangle_count = 0;
  std::vector<bool> is_material_used;
  std::vector<Footprint> footprint_before_block{1};  // and the total last
  std::vector<Point> sample;                         // a PositionSample of the vertices
};

}  // namespace octavo
