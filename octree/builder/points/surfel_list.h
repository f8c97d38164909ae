#pragma once

#include "octree/builder/points/voxel_list.h"

namespace octavo {

/// Surfels in the order of their bricks, as a shape. Each voxel gets the weighted mean of the discs
/// that touch it.
class SurfelList : public VoxelList {
 public:
  using VoxelList::VoxelList;

  [[nodiscard]] bool has_surface() const override { return true; }
  [[nodiscard]] u64 voxel_bound(const Grid& grid, const Cube& cube) const override;
  void fill(const Grid& grid, const Cube& cube, Brick& brick) const override;
};

}  // namespace octavo
