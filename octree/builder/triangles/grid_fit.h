#pragma once

#include <optional>

#include "octree/format/grid.h"

namespace octavo {

using Corners = std::array<glm::dvec3, 3>;

/// A coordinate this near a cell boundary is taken to be on it.
constexpr double kSnapVoxels = 0x1p-20;

constexpr u32 kDefaultResolution = 1024;

/// Throws unless `box` can be the bounds of a grid.
void expect_bounds(const Box& box);

/// The grid over `box` with cells of `voxel_size`, or else with `resolution` along its longest
/// side.
Grid fit_grid(const Box& box, u32 resolution, std::optional<double> voxel_size);

/// How near a boundary counts as on it along each axis, in voxels.
glm::dvec3 snap_distances(const Grid& grid);

/// Moves corners into voxel units. Those within rounding error of a cell boundary land on it, and
/// those on the grid's upper faces just inside the last cell.
void move_to_grid(const Grid& grid, Corners& corners);

}  // namespace octavo
