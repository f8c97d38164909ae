#pragma once

#include "octree/builder/input/workspace.h"
#include "octree/builder/points/palette.h"

namespace octavo {

/// All points inside `crop` as a shape: the surface that they lie on, or else a cube for each voxel
/// that has any.
std::unique_ptr<Shape> shape_of_points(const SourceSet& sources, const Grid& grid,
                                       const std::optional<Box>& crop, const PointPalette& palette,
                                       bool has_surface, Workspace& workspace);

}  // namespace octavo
