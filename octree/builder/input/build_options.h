#pragma once

#include <optional>

#include "octree/format/grid.h"

namespace octavo {

enum class Attributes { kNone, kColor, kColorAndNormal };

/// What decides the output's bytes.
struct BuildOptions {
  // With neither of these, a voxel model keeps its own voxels, a point cloud's follow its spacing,
  // and the bulk of anything else gets kDefaultResolution.
  std::optional<u32> resolution;
  std::optional<double> voxel_size;  // overrides the resolution
  std::optional<Box> bounds;         // the grid's box; geometry outside it is left out
  std::optional<u32> up_axis;        // judged from the coordinates and formats if not given
  Attributes attributes = Attributes::kColorAndNormal;
};

}  // namespace octavo
