#pragma once

#include "octree/base/color.h"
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

/// The corner of the brick that has this part of a key.
inline glm::ivec3 brick_corner(u64 brick) {
  glm::ivec3 corner(0);
  for (u32 level = 1; brick != 0; ++level, brick >>= 6)
    corner += child_coordinates(brick & 63) * cell_size(level);
  return corner;
}

/// A point that has found its voxel; all that a voxel has of them, which is a site; or the surfel
/// of a site in one brick that it touches.
struct VoxelSample {
  static constexpr u32 kIsExact = 1U << 24;   // in `color`
  static constexpr u32 kIsAtSite = 1U << 25;  // likewise: a surfel's key has its site's voxel
  static constexpr float kStepsPerVoxel = 256;

  [[nodiscard]] u64 brick() const { return key >> key_bits(1); }
  [[nodiscard]] u32 index_in_brick() const { return key & ((1U << key_bits(1)) - 1); }
  /// In voxels from the brick's corner.
  [[nodiscard]] Float4 position() const {
    return __builtin_convertvector((Int4{place[0], place[1], place[2], 0}), Float4) /
           kStepsPerVoxel;
  }
  void set_position(Float4 voxels) {
    // Truncation rounds down only above 0.
    const Int4 steps = __builtin_convertvector(voxels * kStepsPerVoxel + 32768.5F, Int4) - 32768;
    for (size_t axis = 0; axis < 3; ++axis) place[axis] = static_cast<std::int16_t>(steps[axis]);
  }

  u64 key;
  u32 color;
  u32 normal;  // 0 if it has none
  std::array<std::int16_t, 3> place;
  u16 reaches;  // of a surfel
};

}  // namespace octavo
