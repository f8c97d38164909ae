#pragma once

#include "octree/builder/points/surfel_fit.h"
#include "octree/builder/points/voxel_list.h"

namespace octavo {

/// Turns sites into surfels. It holds the buffers of one thread.
class SurfelFinder {
 public:
  SurfelFinder(const VoxelList& sites, const Grid& grid) : sites_(sites), grid_(grid) {}

  /// Appends the surfels of a range of sites, one copy for each brick that they touch.
  void find(u64 first, u64 count, std::vector<VoxelSample>& surfels);

 private:
  struct CachedBrick {
    glm::ivec3 corner{-1};
    u64 leaves = 0;
    std::array<u16, 65> leaf_starts{};
    std::vector<Float4> positions;
  };

  const CachedBrick& brick_at(const glm::ivec3& corner);
  /// The sites within `reach` of a box, measured from `origin`.
  void gather(const glm::ivec3& origin, const Bounds& box, float reach);
  void find_in_leaf(std::span<const VoxelSample> sites, std::vector<VoxelSample>& surfels);
  void add_copies(const glm::ivec3& origin, VoxelSample sample, const Surfel& surfel,
                  std::vector<VoxelSample>& surfels) const;

  const VoxelList& sites_;
  const Grid& grid_;
  std::array<CachedBrick, 64> bricks_;
  std::vector<VoxelSample> block_;
  std::vector<VoxelSample> loaded_;
  std::array<std::vector<float>, 3> candidates_;  // by axis, and padded to a multiple of four
  size_t candidate_count_ = 0;
  std::vector<Float4> offsets_;
  std::vector<SurfelFit> fits_;
};

}  // namespace octavo
