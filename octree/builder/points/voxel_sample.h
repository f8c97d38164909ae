#pragma once

#include "octree/format/grid.h"

namespace octavo {

/// Counts voxels in the order of the tree: six bits for each level, the root's child highest.
inline u64 tree_key(const glm::ivec3& voxel) {
  const auto spread = [](int coordinate) {
    auto bits = static_cast<u64>(coordinate);
    bits = (bits | bits << 32) & 0x000F00000000FFFF;
    bits = (bits | bits << 16) & 0x000F0000FF0000FF;
    bits = (bits | bits << 8) & 0x000F00F00F00F00F;
    return (bits | bits << 4) & 0x00C30C30C30C30C3;
  };
  return spread(voxel.x) | spread(voxel.y) << 2 | spread(voxel.z) << 4;
}

/// The bits of a key that count voxels in a cube of `level`.
constexpr u32 key_bits(u32 level) { return 6 * (level + 1); }

/// A point that has found its voxel, or all that a voxel has of them.
struct VoxelSample {
  static constexpr u32 kIsExact = 1U << 24;  // in `color`
  /// In `normal`, which then holds the place in the voxel, in 256ths.
  static constexpr u32 kIsOffset = 1U << 24;

  [[nodiscard]] u64 brick() const { return key >> key_bits(1); }
  [[nodiscard]] u32 index_in_brick() const { return key & ((1U << key_bits(1)) - 1); }

  u64 key;
  u32 color;
  u32 normal;
};

}  // namespace octavo
