#pragma once

#include <vector>

#include "kernels/shared/lighting.h"
#include "octree/format/octree_file.h"

namespace octavo {

/// Up to MAX_LAMPS boxes around the file's emission, with shares that sum to 1. It reads a bounded
/// number of pages.
std::vector<Lamp> find_lamps(const OctreeFile& file);

}  // namespace octavo
