#pragma once

#include <vector>

#include "octree/builder/surface/patch.h"

namespace octavo {

/// The patches in one brick, measured from its corner, and those that touch each leaf.
class PatchList {
 public:
  /// Returns its index.
  u32 add(const Patch& patch) {
    patches_.push_back(patch);
    return static_cast<u32>(patches_.size() - 1);
  }
  void add_to_leaf(u32 leaf, u32 patch, u64 voxels) {
    of_leaf_[leaf].push_back({patch, voxels});
    ++member_count_;
  }
  /// If there are many, replaces them by one for each voxel.
  void bound_memory() {
    if (patches_.size() > kMostPatches || member_count_ > 4 * kMostPatches) merge_by_voxel();
  }
  /// Marks the edges that only one triangle has, and those where two fold back on each other.
  void find_rims();
  void clear();

  [[nodiscard]] std::span<const Patch> patches() const { return patches_; }
  [[nodiscard]] std::span<const PatchInCell> of_leaf(u32 leaf) const { return of_leaf_[leaf]; }

 private:
  static constexpr size_t kMostPatches = 8000;

  void merge_by_voxel();

  std::vector<Patch> patches_;
  std::array<std::vector<PatchInCell>, 64> of_leaf_;
  size_t member_count_ = 0;
  std::vector<u32> edge_table_;
};

}  // namespace octavo
