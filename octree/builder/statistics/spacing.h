#pragma once

#include "octree/builder/statistics/point_statistics.h"

namespace octavo {

/// The side of the smallest voxels in which the points close up into surfaces: about twice their
/// spacing. Duplicates do not count. There is none if there are only a few points.
std::optional<double> closing_voxel_size(const SourceSet& sources, const PointStatistics& cloud,
                                         Reporter& reporter);

}  // namespace octavo
