#pragma once

#include "octree/builder/input/source.h"

namespace octavo::test {

/// Flat ground from 0 to `side` in X and Z, with a tree every 256 units. A crown is a ball of 4000
/// triangles, each about `leaf_size` wide. It is made block by block, so it can be of any size.
std::unique_ptr<Source> make_forest(int side, double leaf_size);

}  // namespace octavo::test
