#pragma once

#include <functional>

#include "octree/build/source_set.h"
#include "octree/reporter.h"

namespace octavo {

/// Reads every block of points on all threads. Calls measure(slot, block, points) in parallel, and
/// then add_up(slot) in order.
void scan_points(const SourceSet& sources, std::string_view phase, Reporter& reporter,
                 const std::function<void(size_t, size_t, std::span<const Point>)>& measure,
                 const std::function<void(size_t)>& add_up);

/// What one pass over the points tells. Nothing in it depends on the threads.
struct Census {
  /// Points outside `crop` count for the bounds alone.
  Census(const SourceSet& sources, const std::optional<Box>& crop, Reporter& reporter);

  /// The box of nearly all of the sample, without strays.
  [[nodiscard]] Box core() const;

  Box bounds;
  u64 count = 0;
  u64 unusable_count = 0;  // those that are not finite
  bool wants_normals = false;
  bool has_bare_points = false;  // with neither colour nor intensity
  bool has_intensities = false;
  std::vector<Point> sample;  // some thousands, by chance
};

}  // namespace octavo
