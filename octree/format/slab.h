// The slabs of kernels/shared/layout.h, on the host.
#pragma once

#include <span>

#include "octree/format/grid.h"

namespace octavo {

/// A closed range of dot(normal, point).
struct Reach {
  std::int64_t low = std::numeric_limits<std::int64_t>::max();
  std::int64_t high = std::numeric_limits<std::int64_t>::min();

  void add(const Reach& other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
  }
};

glm::ivec3 slab_normal(u32 slab);

/// What `slab` allows, in voxels from the centre of a node of `size` voxels.
Reach slab_reach(u32 slab, int size);

/// What a leaf's voxels cover, given its corner from the point that the reach is measured from.
Reach leaf_reach(const glm::ivec3& normal, const glm::ivec3& corner, u64 mask);

/// What a whole cube of `size` voxels covers, likewise.
Reach cube_reach(const glm::ivec3& normal, const glm::ivec3& corner, int size);

/// A thin slab around the voxels of a node of level 1. It depends on occupancy alone.
u32 fit_slab_to_leaves(u64 mask, std::span<const u64> leaves);

/// The same for a node of a higher `level`, from its children's masks and slabs.
u32 fit_slab_to_nodes(u64 mask, std::span<const u64> children, u32 level);

}  // namespace octavo
