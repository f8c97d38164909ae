#pragma once

#include "octree/builder/input/source.h"

namespace octavo {

/// A voxel model as the faces of its voxels, for a grid that is not its own.
std::unique_ptr<Source> as_cubes(std::unique_ptr<Source> model);

}  // namespace octavo
