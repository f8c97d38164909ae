#pragma once

#include <optional>

#include "octree/format/grid.h"

namespace octavo {

enum class Attributes { kNone, kColor, kColorAndNormal };

/// The picture that an octree is built for.
struct Picture {
  double longest_side = 0;  // in pixels, times the zoom
  std::optional<glm::dvec3> eye;
  std::optional<glm::dvec3> target;
  double pixel_slope = 0;            // a pixel's size at a distance of 1
  std::optional<double> pixel_size;  // if it is orthographic
};

/// What decides the output's bytes.
struct BuildOptions {
  // With neither of these, a voxel model keeps its own voxels, a point cloud's follow its spacing,
  // and the bulk of anything else gets kDefaultResolution, or what suits the picture.
  std::optional<u32> resolution;
  std::optional<double> voxel_size;  // overrides the resolution
  std::optional<Box> bounds;         // the grid's box; geometry outside it is left out
  std::optional<u32> up_axis;        // judged from the coordinates and formats if not given
  Attributes attributes = Attributes::kColorAndNormal;  // normals bring the surface with them
  std::optional<Picture> picture;
};

}  // namespace octavo
