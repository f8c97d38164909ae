#pragma once

#include <optional>

#include "octree/builder/encode/filtered.h"
#include "octree/format/grid.h"
#include "octree/format/page_codec.h"

namespace octavo {

/// A node of level 1 whose leaves have no address yet.
struct EncodedBrick {
  glm::ivec3 corner;
  u64 mask;
  u32 slab;
  u32 leaf_detail_bytes;
  u32 detail_bytes;
  Filtered filtered;
};

/// Bricks in tree order, and the leaves of all of them.
struct BrickRun {
  std::vector<EncodedBrick> bricks;
  CellRun leaves;
  CellRun attributes;  // of the bricks themselves
  u64 voxel_count = 0;
};

/// What a surface adds to a voxel, times its weight. Colour and emission are linear, with the
/// weight in the fourth lane; emission is a share of the file's scale.
struct Fragment {
  Float4 color{0, 0, 0, 1};
  Float4 normal{};
  Float4 emission{0, 0, 0, 1};
};

/// The voxels of one cube of level 1, while surfaces are added to it.
class Brick {
 public:
  static constexpr int kSize = cell_size(1);

  /// sRGB values that all voxels will have, so that fragments' own need not be summed.
  struct Paint {
    u32 color;
    u32 emission;
    bool operator==(const Paint&) const = default;
  };

  explicit Brick(u32 channels) : channels_(channels) {}

  /// A voxel's index is the OR of these for its three coordinates.
  static constexpr u32 index_part(int coordinate, int axis) {
    return static_cast<u32>(((coordinate & 3) | (coordinate >> 2) << 6) << (2 * axis));
  }
  static u32 index_of(const glm::ivec3& voxel) {
    return index_part(voxel.x, 0) | index_part(voxel.y, 1) | index_part(voxel.z, 2);
  }
  static Float4 coordinates_of(u32 index) {
    const auto bits = static_cast<int>(index);
    const Int4 parts{bits, bits >> 2, bits >> 4, 0};
    return __builtin_convertvector((parts & 3) | (parts >> 4 & 12), Float4);
  }

  void start(const Grid& grid, const Cube& cube, std::optional<Paint> paint);
  [[nodiscard]] bool sums_colors() const { return channels_ > CHANNEL_COLOR && !paint_; }
  [[nodiscard]] bool sums_normals() const { return channels_ > CHANNEL_NORMAL; }

  /// For shapes. `voxel` is counted from the brick's corner.
  void add(const glm::ivec3& voxel, const Fragment& fragment, bool is_exact) {
    if (glm::all(glm::lessThan(voxel, room_))) add(index_of(voxel), fragment, is_exact);
  }

  /// With `is_exact`, the colours of the voxel's leaf are stored without loss.
  void add(u32 index, const Fragment& fragment, bool is_exact) {
    set(index);
    if (sums_normals()) add_normal(index, fragment.normal);
    if (!sums_colors()) return;
    sums_[CHANNEL_COLOR][index] += fragment.color;
    if (channels_ > CHANNEL_EMISSION) sums_[CHANNEL_EMISSION][index] += fragment.emission;
    exact_leaves_ |= u64{is_exact} << (index / 64);
  }

  // The parts of add(), for loops that know which of them the brick needs.
  void set(u32 index) { masks_[index / 64] |= u64{1} << (index % 64); }
  void add_normal(u32 index, Float4 normal) {
    Float4& sum = sums_[CHANNEL_NORMAL][index];
    sum += aligned_with(sum, normal);
  }

  /// Appends the brick unless it is empty, and clears it.
  void finish(BrickRun& run);

 private:
  Filtered encode_leaf(u32 leaf, CellRun& leaves);

  u32 channels_;
  glm::ivec3 corner_{0};
  glm::ivec3 room_{0};
  std::optional<Paint> paint_;
  u64 exact_leaves_ = 0;
  std::vector<Filtered> filtered_leaves_;
  std::array<u64, 64> masks_{};
  std::array<std::array<Float4, size_t{kSize} * kSize * kSize>, MAX_CHANNELS> sums_{};
};

}  // namespace octavo
