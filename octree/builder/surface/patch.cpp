#include "octree/builder/surface/patch.h"

namespace octavo {
namespace {

// What lies on a box's face must survive rounding.
constexpr float kClipMargin = 0x1p-10F;

}  // namespace

bool Bounds::meets_segment(Float4 from, Float4 to) const {
  const Float4 step = to - from;
  const Float4 rate = 1 / (abs4(step) < 1e-12F ? Float4{} + 1e-12F : step);
  const Float4 to_low = (low - kClipMargin - from) * rate;
  const Float4 to_high = (high + kClipMargin - from) * rate;
  const Float4 in = min4(to_low, to_high);
  const Float4 out = max4(to_low, to_high);
  return std::max({in[0], in[1], in[2], 0.0F}) <= std::min({out[0], out[1], out[2], 1.0F});
}

Polygon Polygon::section(const Slab& slab, const Bounds& box) {
  const size_t w = longest_lane(slab.normal);
  std::array<Float4, 4> corners;
  for (size_t at = 0; at < corners.size(); ++at) {
    Float4 corner = box.low;
    if (at == 1 || at == 2) corner[(w + 1) % 3] = box.high[(w + 1) % 3];
    if (at >= 2) corner[(w + 2) % 3] = box.high[(w + 2) % 3];
    corner[w] += (slab.extent.middle() - dot3(slab.normal, corner)) / slab.normal[w];
    corners[at] = corner;
  }
  Polygon polygon(corners);
  polygon.clip(box);
  return polygon;
}

template <typename Distance>
void Polygon::keep_below_zero(const Distance& distance_of) {
  if (count_ == 0) return;
  // Rounding can make a polygon cross a plane more than twice.
  std::array<Float4, 24> kept;
  size_t count = 0;
  Float4 last = corners_[count_ - 1];
  float last_distance = distance_of(last);
  for (const Float4& corner : corners()) {
    const float distance = distance_of(corner);
    kept[count] = last + (corner - last) * (last_distance / (last_distance - distance));
    count += size_t{(distance > 0) != (last_distance > 0)};
    kept[count] = corner;
    count += size_t{distance <= 0};
    last = corner;
    last_distance = distance;
  }
  count_ = std::min(count, corners_.size() - 1);
  for (size_t at = 0; at < count_; ++at) corners_[at] = kept[at];
}

void Polygon::clip(Float4 direction, float limit) {
  keep_below_zero([&](Float4 point) { return dot3(direction, point) - limit; });
}

void Polygon::clip(const Bounds& box) {
  Bounds own;
  for (const Float4& corner : corners()) own.add({corner, corner});
  const Float4 low = box.low - kClipMargin;
  const Float4 high = box.high + kClipMargin;
#pragma GCC unroll 3
  for (size_t axis = 0; axis < 3; ++axis) {
    if (own.low[axis] < low[axis])
      keep_below_zero([&](Float4 point) { return low[axis] - point[axis]; });
    if (own.high[axis] > high[axis])
      keep_below_zero([&](Float4 point) { return point[axis] - high[axis]; });
  }
}

float Polygon::area() const {
  Float4 doubled{};
  for (size_t at = 2; at < count_; ++at)
    doubled += cross3(corners_[at - 1] - corners_[0], corners_[at] - corners_[0]);
  return length3(doubled) / 2;
}

Patch Patch::of_slab(const Slab& slab, const Bounds& box, float area) {
  Patch patch;
  patch.normal = slab.normal;
  patch.box = box;
  patch.offset = slab.extent.middle();
  patch.half = slab.extent.size() / 2;
  patch.area = area;
  return patch;
}

}  // namespace octavo
