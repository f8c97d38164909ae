#include "octree/builder/encode/layers.h"

#include <utility>

#include "octree/format/cell_view.h"

namespace octavo {
namespace {

// How far a plane lies from `centre` towards `up`. Of two that coincide, the one that faces that
// way is higher.
float height_of(Float4 plane, Float4 centre, Float4 up) {
  const float side = dot3(plane, up) < 0 ? -1 : 1;
  return side * (2e-3F - sum_lanes(plane * centre));
}

}  // namespace

Layer* Layers::other_layer(u32 index, Float4 centre) {
  const u64 bit = u64{1} << (index % 64);
  if ((std::exchange(has_second_[index / 64], has_second_[index / 64] | bit) & bit) == 0) {
    second_of_[index] = static_cast<u16>(seconds_.size());
    return &seconds_.emplace_back(Layer{plane_});
  }
  Layer* low = &firsts_[index];
  Layer* high = &seconds_[second_of_[index]];
  if (is_in_sheet(*high, centre)) return high;
  const auto height = [&](Float4 plane) { return height_of(plane, centre, plane_); };
  if (height(low->plane) > height(high->plane)) std::swap(low, high);
  if (height(plane_) > height(high->plane)) return &(*high = {plane_});
  return height(plane_) < height(low->plane) ? &(*low = {plane_}) : nullptr;
}

void Layers::take(u32 leaf, u64 mask, const CellSurface* surface, ChildLight& light) {
  const u64 layered = std::exchange(has_second_[leaf], 0);
  light.has_backs = layered != 0;
  size_t rank = 0;
  for_each_bit(mask, [&](u32 bit) {
    Layer& first = firsts_[64 * leaf + bit];
    const Layer* front = &first;
    const Layer* back = &first;
    if ((layered >> bit & 1) != 0 && surface->first_contour(bit) != CONTOUR_OF_CUBES) {
      back = &seconds_[second_of_[64 * leaf + bit]];
      const Float4 centre =
          child_corner(leaf) * 4 + child_corner(bit) + Float4{0.5F, 0.5F, 0.5F, 1};
      const Float4 up = contour_normal(surface->first_contour(bit));
      if (height_of(back->plane, centre, up) > height_of(front->plane, centre, up))
        std::swap(front, back);
    }
    for (size_t kind = 0; kind < first.light.size(); ++kind) {
      light.fronts[kind][rank] = front->light[kind];
      if (layered != 0) light.backs[kind][rank] = back->light[kind];
    }
    first.light = {};
    ++rank;
  });
  light.pad(rank);
}

}  // namespace octavo
