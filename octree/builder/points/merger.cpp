#include "octree/builder/points/merger.h"

#include <utility>

namespace octavo {
namespace {

constexpr float kMostPositions = 4096;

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
    if (sample.normal != 0) sums.normal += aligned_with(sums.normal, unpack_normal(sample.normal));
    if (sums.position[3] < kMostPositions) sums.position += sample.position() + Float4{0, 0, 0, 1};
  }
}

void SampleMerger::flush(std::vector<VoxelSample>& voxels) {
  const Srgb& srgb = Srgb::tables();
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
      const u32 normal = dot3(sums.normal, sums.normal) > 0 ? pack_normal(sums.normal) : 0;
      voxels.emplace_back(VoxelSample{brick_ << key_bits(1) | index, color, normal, {}, 0})
          .set_position(sums.position / sums.position[3]);
    });
  });
}

}  // namespace octavo
