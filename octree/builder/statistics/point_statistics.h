#pragma once

#include "octree/builder/input/source_set.h"

namespace octavo {

/// What one pass over the points tells. Nothing in it depends on the threads.
struct PointStatistics {
  /// Points outside `crop` count for the bounds alone. It warns of those that are left out.
  PointStatistics(const SourceSet& sources, const std::optional<Box>& crop, Reporter& reporter);

  Box bounds;
  std::array<Box, 3> bounds_by_up_axis;  // of the points' formats
  u64 count = 0;
  bool is_cropped = false;  // whether any is outside
  bool wants_normals = false;
  bool has_bare_points = false;  // with neither colour nor intensity
  bool has_intensities = false;
  std::vector<Point> sample;  // a PositionSample
};

}  // namespace octavo
