#include "octree/builder/points/merger.h"

#include <utility>

namespace octavo {
namespace {

constexpr float kMostOffsets = 4096;
// Points lie on a plane if they spread this much less across it than the next least.
constexpr float kLeastFlatness = 0.6F;

Float4 cross(Float4 a, Float4 b) {
  const auto turned = [](Float4 v) { return __builtin_shufflevector(v, v, 1, 2, 0, 3); };
  return turned(a * turned(b) - turned(a) * b);
}

}  // namespace

void SampleMerger::add(std::span<const VoxelSample> samples, std::vector<VoxelSample>& voxels) {
  const Srgb& srgb = Srgb::tables();
  for (const VoxelSample& sample : samples) {
    if (sample.brick() != brick_) flush(voxels);
    brick_ = sample.brick();
    const u32 index = sample.index_in_brick();
    leaves_ |= u64{1} << (index / 64);
    masks_[index / 64] |= u64{1} << (index % 64);
    Sums& sums = sums_[index];
    const Float4 light = srgb.to_linear(sample.color);
    for (size_t part = 0; part < 3; ++part) sums.light[part] += light[part];
    sums.count += 1;
    sums.last_color = sample.color;
    if ((sample.normal & VoxelSample::kIsOffset) == 0) {
      sums.normal += aligned_with(sums.normal, unpack_normal(sample.normal));
    } else if (sums.offset[3] < kMostOffsets) {
      sums.offset += unpack_bytes(sample.normal) + Float4{0, 0, 0, 1};
    }
  }
}

// The axis of least spread is the strongest one of the covariance's adjugate.
u32 SampleMerger::fit_normal(u32 index) const {
  const Int4 at = __builtin_convertvector(Brick::coordinates_of(index), Int4);
  const auto first_row = static_cast<size_t>(at[2]) * kRowsPerLayer + static_cast<size_t>(at[1]);
  const auto x = static_cast<u32>(at[0]);
  u32 present = 0;
  for (u32 row = 0; row < 9; ++row)
    present |= (rows_[first_row + row / 3 * kRowsPerLayer + row % 3] >> x & 7) << (3 * row);
  static constexpr auto kSteps = [] {
    std::array<size_t, 27> steps{};
    for (size_t near = 0; near < steps.size(); ++near)
      steps[near] = (near / 9 * kRowsPerLayer + near / 3 % 3) * kRowsPerLayer + near % 3;
    return steps;
  }();
  const Float4* around = &centroids_[first_row * kRowsPerLayer + x];
  Float4 sum{};
  std::array<Float4, 3> products{};
  for_each_bit(present, [&](u32 near) {
    const Float4 offset = around[kSteps[near]] - around[kSteps[13]];
    sum += offset;
    for (size_t axis = 0; axis < 3; ++axis) products[axis] += offset * offset[axis];
  });
  const auto count = static_cast<float>(count_bits(present));
  for (size_t axis = 0; axis < 3; ++axis) products[axis] -= sum * (sum[axis] / count);
  const std::array adjugate = {cross(products[1], products[2]), cross(products[2], products[0]),
                               cross(products[0], products[1])};
  const glm::vec3 diagonal(adjugate[0][0], adjugate[1][1], adjugate[2][2]);
  const float trace = diagonal.x + diagonal.y + diagonal.z;
  if (trace < 0.05F) return NO_NORMAL;
  const auto times = [&](Float4 v) {
    return (adjugate[0] * v[0] + adjugate[1] * v[1] + adjugate[2] * v[2]) / trace;
  };
  const Float4 rough = times(adjugate[static_cast<size_t>(largest_axis(diagonal))]);
  const Float4 normal = times(rough);
  return dot3(normal, rough) > kLeastFlatness * dot3(rough, rough) ? pack_normal(normal)
                                                                   : NO_NORMAL;
}

void SampleMerger::flush(std::vector<VoxelSample>& voxels) {
  const Srgb& srgb = Srgb::tables();
  const size_t first = voxels.size();
  bool has_offsets = false;
  for_each_bit(std::exchange(leaves_, 0), [&](u32 leaf) {
    for_each_bit(std::exchange(masks_[leaf], 0), [&](u32 bit) {
      const u32 index = 64 * leaf + bit;
      const Sums sums = std::exchange(sums_[index], Sums{});
      const auto mean = [&](size_t part) {
        return static_cast<float>(sums.light[part] / sums.count);
      };
      const u32 color = (sums.last_color & VoxelSample::kIsExact) != 0
                            ? sums.last_color
                            : srgb.from_linear(Float4{mean(0), mean(1), mean(2), 0});
      const bool needs_fit = wants_normals_ && sums.offset[3] > 0;
      voxels.push_back({brick_ << key_bits(1) | index, color,
                        needs_fit ? VoxelSample::kIsOffset : pack_normal(sums.normal)});
      if (!needs_fit) return;
      has_offsets = true;
      const Float4 corner = Brick::coordinates_of(index);
      const auto row = static_cast<size_t>((corner[2] + 1) * kRowsPerLayer + corner[1] + 1);
      const auto x = static_cast<size_t>(corner[0] + 1);
      rows_[row] |= 1U << x;
      centroids_[row * kRowsPerLayer + x] =
          corner + sums.offset * Float4{1, 1, 1, 0} / (256 * sums.offset[3]);
    });
  });
  if (!has_offsets) return;
  for (VoxelSample& voxel : std::span(voxels).subspan(first)) {
    if (voxel.normal == VoxelSample::kIsOffset) voxel.normal = fit_normal(voxel.index_in_brick());
  }
  rows_.fill(0);
}

}  // namespace octavo
