// The pieces of geometry that contours are fitted to. Lengths are in children of the cell that is
// being fitted: voxels, for a leaf. The fourth lane of each vector is 0.
#pragma once

#include <span>

#include "octree/base/color.h"
#include "octree/format/grid.h"

namespace octavo {

/// A closed range of dot(direction, point). It is empty until something is added.
struct Extent {
  float low = 1e30F;
  float high = -1e30F;

  [[nodiscard]] float size() const { return high - low; }
  [[nodiscard]] float middle() const { return (low + high) / 2; }
  void add(const Extent& other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
  }
};

struct Bounds {
  Float4 low{1e30F, 1e30F, 1e30F, 0};
  Float4 high{-1e30F, -1e30F, -1e30F, 0};

  static Bounds cube(Float4 corner, float size) {
    return {corner, corner + Float4{size, size, size, 0}};
  }
  [[nodiscard]] Float4 centre() const { return (low + high) / 2; }
  [[nodiscard]] Float4 half() const { return (high - low) / 2; }
  /// If the two do not meet, the nearest part of `other`.
  [[nodiscard]] Bounds within(const Bounds& other) const {
    return {min4(max4(low, other.low), other.high), max4(min4(high, other.high), other.low)};
  }
  void add(const Bounds& other) {
    low = min4(low, other.low);
    high = max4(high, other.high);
  }
  [[nodiscard]] Extent along(Float4 direction) const {
    const float middle = dot3(direction, centre());
    const float reach = dot3(abs4(direction), half());
    return {middle - reach, middle + reach};
  }
  [[nodiscard]] bool meets_segment(Float4 from, Float4 to) const;
};

/// A contour before it is packed.
struct Slab {
  Float4 normal{0, 0, 1, 0};  // of the front; one long
  Extent extent;
};

/// A convex polygon in space.
class Polygon {
 public:
  explicit Polygon(std::span<const Float4> corners) : count_(corners.size()) {
    std::copy(corners.begin(), corners.end(), corners_.begin());
  }
  /// Where the middle of a slab cuts a box.
  static Polygon section(const Slab& slab, const Bounds& box);

  /// Keeps the part where dot(direction, point) is at most `limit`.
  void clip(Float4 direction, float limit);
  void clip(const Bounds& box);
  [[nodiscard]] Extent along(Float4 direction) const {
    Extent extent;
    for (const Float4& corner : corners())
      extent.add({dot3(direction, corner), dot3(direction, corner)});
    return extent;
  }
  [[nodiscard]] float area() const;
  [[nodiscard]] std::span<const Float4> corners() const {
    return std::span(corners_).first(count_);
  }

 private:
  template <typename Distance>
  void keep_below_zero(const Distance& distance_of);

  std::array<Float4, 12> corners_;
  size_t count_;
};

/// A triangle, or the part of a slab that lies in a box.
struct Patch {
  static Patch of_slab(const Slab& slab, const Bounds& box, float area);

  /// It holds all of the patch that is in `cell`, and is cheaper than clipping.
  [[nodiscard]] Extent bound_along(Float4 direction, const Bounds& cell) const {
    const Bounds part = box.within(cell);
    const float alike = dot3(direction, normal);
    const Extent across = part.along(direction - normal * alike);
    const float reach = std::abs(alike) * half;
    Extent limit = part.along(direction);
    if (is_triangle) {
      const auto [low, high] = std::minmax(
          {dot3(direction, corners[0]), dot3(direction, corners[1]), dot3(direction, corners[2])});
      limit = {std::max(limit.low, low), std::min(limit.high, high)};
    }
    const float low = std::max(across.low + alike * offset - reach, limit.low);
    const float high = std::min(across.high + alike * offset + reach, limit.high);
    return {std::min(low, high), std::max(low, high)};
  }

  Float4 normal{};  // of the front; 0 if it has no area
  Bounds box;
  /// Of a triangle. For a wire, the first is a direction in which it is thin too, and the second a
  /// point on its axis.
  std::array<Float4, 3> corners{};
  float offset = 0;
  float half = 0;  // of its thickness
  float area = 0;
  /// Edge i goes from corner i to the next. Triangles that share one have the same key for it, and
  /// 0 is none.
  std::array<u32, 3> edge_keys{};
  u8 rims = 0;  // a bit for each edge where the surface ends, or folds back
  bool is_triangle = false;
  bool is_wire = false;
  bool is_loose = false;  // it is part of no sheet
  bool is_flat = true;    // it is shaded by its own normal
};

/// A patch, and the children of one cell that it touches.
struct PatchInCell {
  u32 patch;
  u64 children;
};

inline Float4 child_corner(u32 bit) { return to_float4(child_coordinates(bit)); }

}  // namespace octavo
