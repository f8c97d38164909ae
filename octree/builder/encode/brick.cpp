#include "octree/builder/encode/brick.h"

#include <utility>

#include "octree/format/slab.h"

namespace octavo {

void Brick::start(const Grid& grid, const Cube& cube, std::optional<Paint> paint) {
  corner_ = cube.corner;
  room_ = grid.resolution - cube.corner;
  paint_ = paint;
}

Filtered Brick::encode_leaf(u32 leaf, CellRun& leaves) {
  Filtered filtered;
  filtered.is_exact = paint_ || (exact_leaves_ >> leaf & 1) != 0;
  const u32 count = count_bits(masks_[leaf]);
  for (u32 channel = 0; channel < channels_; ++channel) {
    if (paint_ && channel != CHANNEL_NORMAL) {
      const u32 value = channel == CHANNEL_COLOR ? paint_->color : paint_->emission;
      filtered.sums[channel] =
          (Srgb::tables().to_linear(value) + Float4{0, 0, 0, 1}) * static_cast<float>(count);
      encode_constant(value, leaves);
      continue;
    }
    std::array<Float4, 64 + 3> voxels;
    Float4* next = voxels.data();
    Float4* sums = &sums_[channel][size_t{leaf} * 64];
    for_each_bit(masks_[leaf], [&](u32 bit) { *next++ = std::exchange(sums[bit], Float4{}); });
    std::fill_n(next, 3, Float4{});
    filtered.sums[channel] =
        encode_children(channel, voxels.data(), count, filtered.is_exact, leaves);
  }
  return filtered;
}

void Brick::finish(BrickRun& run) {
  u64 mask = 0;
  for (u32 leaf = 0; leaf < masks_.size(); ++leaf) mask |= u64{masks_[leaf] != 0} << leaf;
  if (mask == 0) return;

  CellRun& leaves = run.leaves;
  const size_t first_leaf_detail = leaves.details.size();
  const size_t first_detail = run.attributes.details.size();
  filtered_leaves_.clear();
  for_each_bit(mask, [&](u32 leaf) {
    if (channels_ > 0) filtered_leaves_.push_back(encode_leaf(leaf, leaves));
    run.voxel_count += count_bits(masks_[leaf]);
    leaves.words.push_back(std::exchange(masks_[leaf], 0));
  });
  exact_leaves_ = 0;
  const Filtered filtered = encode_node(filtered_leaves_, channels_, run.attributes);
  const u32 slab = fit_slab_to_leaves(mask, std::span(leaves.words).last(count_bits(mask)));
  run.bricks.push_back({corner_, mask, slab,
                        static_cast<u32>(leaves.details.size() - first_leaf_detail),
                        static_cast<u32>(run.attributes.details.size() - first_detail), filtered});
}

}  // namespace octavo
