#include "octree/builder/encode/brick.h"

#include <algorithm>
#include <utility>

#include "octree/format/slab.h"

namespace octavo {

void Brick::start(const Grid& grid, const Cube& cube, std::optional<Paint> paint) {
  corner_ = cube.corner;
  room_ = grid.resolution - cube.corner;
  paint_ = paint;
}

void Brick::end_patch(std::span<const Patch> patches) {
  const u64 leaves = std::exchange(fresh_leaves_, 0);
  if (has_surface() && leaves != 0) {
    for (const Patch& patch : patches) {
      const u32 index = patches_.add(patch);
      for_each_bit(leaves, [&](u32 leaf) { patches_.add_to_leaf(leaf, index, fresh_[leaf]); });
    }
    patches_.bound_memory();
  }
  for_each_bit(leaves, [&](u32 leaf) {
    if (patches.empty()) cubes_[leaf] |= fresh_[leaf];
    masks_[leaf] |= std::exchange(fresh_[leaf], 0);
  });
  layers_.set_plane(Float4{}, 2e-3F);
}

// There are none if the contours will give them all.
std::optional<ChildNormals> Brick::take_normals(u32 leaf) {
  if (!sums_normals()) return std::nullopt;
  ChildSums sums;
  Float4* next = sums.data();
  for_each_bit(masks_[leaf],
               [&](u32 bit) { *next++ = std::exchange(normals_[64 * leaf + bit], Float4{}); });
  const auto is_flat = [&](const PatchInCell& member) {
    return patches_.patches()[member.patch].is_flat;
  };
  if (has_surface() && std::ranges::all_of(patches_.of_leaf(leaf), is_flat)) return std::nullopt;
  std::fill_n(next, 3, Float4{});
  return std::make_optional<ChildNormals>(sums, static_cast<u32>(next - sums.data()));
}

void Brick::encode_leaf(u32 leaf, CellRun& leaves, Filtered& filtered) {
  const u64 mask = masks_[leaf];
  const u32 count = count_bits(mask);
  const std::optional<ChildNormals> normals = take_normals(leaf);
  CellSurface::Input input{patches_.patches(), patches_.of_leaf(leaf), child_corner(leaf) * 4, mask,
                           cubes_[leaf],       encoding_.tolerance};
  const Float4 mean_normal = normals ? unit3(normals->total) : Float4{};
  if (normals && normals->error_from(mean_normal) < kNormalTolerance.as_constant)
    input.hint = &mean_normal;
  std::optional<CellSurface> surface;
  if (has_surface()) surface.emplace(input);

  CellEncoder encoder(encoding_, surface ? &*surface : nullptr, count, leaves);
  ChildLight light;
  filtered.is_exact = light.is_exact = paint_ || (exact_leaves_ >> leaf & 1) != 0;
  if (!paint_) layers_.take(leaf, mask, surface ? &*surface : nullptr, light);
  if (surface) light.hide_inner_layers(*surface, mask);
  const auto add_light = [&](size_t kind) {
    const u32 channel = ChildLight::kChannels[kind];
    if (!paint_) return encoder.add_light(channel, light.fronts[kind], light.is_exact);
    const u32 value = channel == CHANNEL_COLOR ? paint_->color : paint_->emission;
    encoder.add_constant(channel, value);
    return (Srgb::tables().to_linear(value) + Float4{0, 0, 0, 1}) * static_cast<float>(count);
  };
  filtered.fronts[0] = add_light(0);
  const Tolerance tolerance = encoder.is_textured() ? kTexturedNormalTolerance : kNormalTolerance;
  if (normals && (!surface || normals->error_from(*surface, mask) >
                                  (tolerance.as_constant + tolerance.at_most) / 2))
    encoder.add_normals(*normals, tolerance);
  const bool has_emission = encoding_.has(CHANNEL_EMISSION);
  filtered.fronts[1] = has_emission ? add_light(1) : Float4{0, 0, 0, static_cast<float>(count)};
  encoder.add_backs(light);
  encoder.finish();

  if (normals) filtered.normals = normals->total;
  if (!surface) return;
  if (!normals) filtered.normals = surface->slab.normal * static_cast<float>(count);
  filtered.coverage = surface->coverage;
  filtered.is_plain = surface->is_plain();
  filtered.take_surface(*surface, mask, light, paint_ ? 0 : 1 + size_t{has_emission});
  open_[leaf] = surface->open;
}

void Brick::finish(BrickRun& run) {
  end_cubes();
  u64 mask = 0;
  for (u32 leaf = 0; leaf < masks_.size(); ++leaf) mask |= u64{masks_[leaf] != 0} << leaf;
  if (mask == 0) return;

  CellRun& leaves = run.leaves;
  filtered_leaves_.clear();
  if (has_surface()) patches_.find_rims();
  if (encoding_.channels != 0)
    for_each_bit(mask,
                 [&](u32 leaf) { encode_leaf(leaf, leaves, filtered_leaves_.emplace_back()); });
  // Plain sheets are never clutter, so a brick of them needs no links.
  const bool needs_links = !std::ranges::all_of(filtered_leaves_, &Filtered::is_plain);
  size_t rank = 0;
  for_each_bit(mask, [&](u32 leaf) {
    if (needs_links)
      filtered_leaves_[rank++].coverage.links = leaf_links(masks_[leaf] & ~open_[leaf]);
    run.voxel_count += count_bits(masks_[leaf]);
    leaves.words.push_back(std::exchange(masks_[leaf], 0));
    cubes_[leaf] = 0;
  });
  exact_leaves_ = 0;
  if (has_surface()) patches_.clear();
  layers_.clear();
  const u32 slab = fit_slab_to_leaves(mask, std::span(leaves.words).last(count_bits(mask)));
  run.bricks.push_back(
      {corner_, mask, slab, encode_node(encoding_, mask, 1, filtered_leaves_, run.attributes)});
}

}  // namespace octavo
