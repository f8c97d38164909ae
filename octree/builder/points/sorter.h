#pragma once

#include "octree/builder/input/source.h"
#include "octree/builder/input/workspace.h"
#include "octree/builder/points/palette.h"
#include "octree/builder/points/voxel_list.h"

namespace octavo {

/// Turns all points inside `crop` into voxels, in bounded memory. Runs of them are sorted by brick
/// into scratch space; then slices of the tree are gathered from all runs, sorted and merged. Both
/// sorts are stable, so the result does not depend on the runs' size.
std::unique_ptr<VoxelList> sort_points(const SourceSet& sources, const Grid& grid,
                                       const std::optional<Box>& crop, const PointPalette& palette,
                                       bool wants_normals, Workspace& workspace);

}  // namespace octavo
