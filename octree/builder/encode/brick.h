#pragma once

#include <optional>

#include "octree/builder/encode/filtered.h"
#include "octree/builder/encode/layers.h"
#include "octree/builder/surface/patch_list.h"

namespace octavo {

/// A node of level 1 whose leaves have no address yet.
struct EncodedBrick {
  glm::ivec3 corner;
  u64 mask;
  u32 slab;
  Filtered filtered;
};

/// Bricks in tree order, and the leaves of all of them.
struct BrickRun {
  std::vector<EncodedBrick> bricks;
  CellRun leaves;
  CellRun attributes;  // of the bricks themselves
  u64 voxel_count = 0;
};

/// The voxels of one cube of level 1, while surfaces are added to it. Voxels are added first, and
/// then what they are part of: a patch, or else cubes.
class Brick {
 public:
  static constexpr int kSize = cell_size(1);

  /// sRGB values that all voxels will have, so that fragments' own need not be summed.
  struct Paint {
    u32 color;
    u32 emission;
    bool operator==(const Paint&) const = default;
  };

  explicit Brick(const Encoding& encoding) : encoding_(encoding) {}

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
  [[nodiscard]] bool sums_colors() const { return encoding_.has(CHANNEL_COLOR) && !paint_; }
  [[nodiscard]] bool sums_normals() const { return encoding_.has(CHANNEL_NORMAL); }
  [[nodiscard]] bool has_surface() const { return encoding_.has(CHANNEL_SURFACE); }
  /// The voxels from its corner to the end of the grid.
  [[nodiscard]] const glm::ivec3& room() const { return room_; }

  /// Before the voxels of a triangle, so that its light stays apart from that of other layers.
  void begin_patch(const Patch& patch) {
    layers_.set_plane(patch.normal - Float4{0, 0, 0, patch.offset}, patch.area < 1 ? 0.1F : 2e-3F);
  }

  /// For shapes. `voxel` is counted from the brick's corner.
  void add(const glm::ivec3& voxel, const Fragment& fragment, bool is_exact) {
    if (glm::all(glm::lessThan(voxel, room_))) add(index_of(voxel), fragment, is_exact);
  }

  /// With `is_exact`, the colours of the voxel's leaf are stored without loss.
  void add(u32 index, const Fragment& fragment, bool is_exact) {
    set(index);
    if (sums_normals()) add_normal(index, fragment.normal);
    if (!sums_colors()) return;
    const bool has_others = has_surface() && (masks_[index / 64] >> (index % 64) & 1) != 0;
    layers_.add(index, fragment, has_others, [index] {
      return coordinates_of(index) + Float4{0.5F, 0.5F, 0.5F, 1};
    });
    exact_leaves_ |= u64{is_exact} << (index / 64);
  }

  // The parts of add(), for loops that know which of them the brick needs.
  void set(u32 index) {
    fresh_[index / 64] |= u64{1} << (index % 64);
    fresh_leaves_ |= u64{1} << (index / 64);
  }
  void add_normal(u32 index, Float4 normal) {
    Float4& sum = normals_[index];
    sum += aligned_with(sum, normal);
  }

  /// The voxels that were added since the last of these calls hold `patches`, or else are cubes.
  void end_patch(std::span<const Patch> patches);
  void end_cubes() { end_patch({}); }

  /// Appends the brick unless it is empty, and clears it.
  void finish(BrickRun& run);

 private:
  void encode_leaf(u32 leaf, CellRun& leaves, Filtered& filtered);
  std::optional<ChildNormals> take_normals(u32 leaf);

  Encoding encoding_;
  glm::ivec3 corner_{0};
  glm::ivec3 room_{0};
  std::optional<Paint> paint_;
  u64 exact_leaves_ = 0;
  u64 fresh_leaves_ = 0;
  std::array<u64, 64> fresh_{};
  std::array<u64, 64> masks_{};
  std::array<u64, 64> cubes_{};
  std::array<u64, 64> open_{};
  PatchList patches_;
  std::vector<Filtered> filtered_leaves_;
  std::array<Float4, Layers::kVoxels> normals_{};
  Layers layers_;
};

}  // namespace octavo
