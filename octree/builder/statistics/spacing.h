#pragma once

#include "octree/builder/statistics/point_statistics.h"

namespace octavo {

/// The side of voxels that suit the points. With a surface between them, that is their usual
/// spacing. As cubes, they close up at about twice that. Duplicates do not count. There is none if
/// there are only a few points.
std::optional<double> voxel_size_for_points(const SourceSet& sources, const PointStatistics& cloud,
                                            bool has_surface, Reporter& reporter);

}  // namespace octavo
