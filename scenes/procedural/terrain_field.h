// The height and colour of the built-in terrain, as functions of X and Z.
#pragma once

#include <glm/vec2.hpp>

#include "octree/base/color.h"

namespace octavo::terrain {

constexpr double kSide = 1000;
constexpr double kLakeLevel = 0;
constexpr double kTop = 220;

struct Ground {
  double height;  // below kLakeLevel under water; never above kTop
  glm::dvec2 slope;
  double mottle;  // about -1 to 1, with equal variation at every scale
};

/// The sum of all octaves of noise whose cells are at least `finest` wide.
Ground ground_at(glm::dvec2 place, double finest);

/// How far the height anywhere in a square cell of side `spacing` can be from the range that
/// ground_at(corner, 2 * spacing) has at its four corners.
double height_margin(double spacing);

/// Linear, with 1 in the fourth lane.
Float4 color_of(const Ground& ground);

}  // namespace octavo::terrain
