#pragma once

#include <vector>

#include "octree/base/color.h"

namespace octavo {

/// One channel of a cell's children, in bit order and in the units of its bytes. Four children
/// share a vector; the lanes past `count` hold anything finite.
struct ChildValues {
  u32 count = 0;
  std::array<std::array<Float4, 3>, 16> groups;

  [[nodiscard]] u32 group_count() const { return (count + 3) / 4; }
  /// 1 in the lanes of `group` that hold a child, 0 in the others.
  [[nodiscard]] Float4 live_lanes(u32 group) const {
    const Int4 is_live = Int4{0, 1, 2, 3} < static_cast<int>(count - 4 * group);
    return __builtin_convertvector(-is_live, Float4);
  }
};

/// Mean squared distances between a cell's values and what its code gives back.
struct Tolerance {
  float as_constant;  // lower, since flat blocks show more than noise does
  float at_most;
  bool tries_shades = false;
};
constexpr Tolerance kLossless{0, 0};
constexpr Tolerance kColorTolerance{12, 29, true};  // 3 * 255^2 / 29 is 38.3 dB
constexpr Tolerance kNormalTolerance{6, 17};        // sqrt(17) / 127 is 1.86 degrees
// A texture hides facets of a few degrees.
constexpr Tolerance kTexturedNormalTolerance{30, 50};

inline void append_value(u32 value, std::vector<u8>& bytes) {
  for (const u32 shift : {0U, 8U, 16U}) bytes.push_back(static_cast<u8>(value >> shift));
}

/// Appends the smallest block of kernels/shared/attributes.h that is within `tolerance`. Returns
/// its mode.
u8 encode_channel(const ChildValues& values, u32 mean, Tolerance tolerance,
                  std::vector<u8>& details);

}  // namespace octavo
