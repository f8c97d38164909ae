#include "octree/builder/triangles/grid_fit.h"

#include <cmath>

#include "octree/base/range.h"

namespace octavo {
namespace {

// Adding and subtracting it rounds to a whole number, without a call into libm.
constexpr double kWholeNumbers = 0x1.8p52;

}  // namespace

// Far from the origin, the input's own rounding can be more than kSnapVoxels.
glm::dvec3 snap_distances(const Grid& grid) {
  return glm::clamp(glm::abs(grid.origin) * (0x1p-50 / grid.voxel_size), kSnapVoxels, 0x1p-4);
}

void expect_bounds(const Box& box) {
  if (!glm::all(glm::lessThanEqual(box.low, box.high)) || box.high == box.low)
    throw Error("the low corner of the bounds comes first, and they must have a size");
}

Grid fit_grid(const Box& box, u32 resolution, std::optional<double> voxel_size) {
  const double longest = largest(box.extent());
  if (longest == 0 && !voxel_size) throw Error("the geometry has no extent: it is a single point");
  if (resolution < 1 || resolution > kMaxResolution) {
    throw Error("the resolution must be from 1 to {}, not {}", kMaxResolution, resolution);
  }
  Grid grid{box.low, voxel_size.value_or(longest / resolution), {}};
  // Areas are squares of lengths, and must stay within a double.
  constexpr Range kSizes{1e-100, 1e100};
  if (longest > 0) kSizes.expect(longest, "the size of the geometry");
  kSizes.expect(grid.voxel_size, "the size of a voxel");
  const glm::dvec3 counts = glm::ceil(grid.to_voxels(box.high) - snap_distances(grid));
  if (largest(counts) > kMaxResolution) {
    throw Error(
        "--voxel-size {} gives {} voxels along the longest side, and the limit is {}: "
        "use {:.3g} or more, or crop with --bounds",
        grid.voxel_size, largest(counts), kMaxResolution, longest / kMaxResolution * 1.01);
  }
  grid.resolution = glm::max(counts, 1.0);
  return grid;
}

void move_to_grid(const Grid& grid, Corners& corners) {
  const glm::dvec3 snap = snap_distances(grid);
  for (glm::dvec3& corner : corners) {
    corner = grid.to_voxels(corner);
    for (int axis = 0; axis < 3; ++axis) {
      const double boundary = (corner[axis] + kWholeNumbers) - kWholeNumbers;
      if (std::abs(corner[axis] - boundary) > snap[axis]) continue;
      corner[axis] = boundary == grid.resolution[axis] ? boundary - kSnapVoxels : boundary;
    }
  }
}

}  // namespace octavo
