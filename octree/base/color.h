#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/shared/types.h"

namespace octavo {

/// Four floats in one vector register on x86-64 and on Arm. The first three carry a colour or a
/// direction.
using Float4 = float __attribute__((vector_size(16)));
using Int4 = int __attribute__((vector_size(16)));

inline float sum_lanes(Float4 lanes) { return (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]); }

inline float dot3(Float4 a, Float4 b) {
  const Float4 product = a * b;
  return product[0] + product[1] + product[2];
}

inline Float4 cross3(Float4 a, Float4 b) {
  const auto turned = [](Float4 v) { return __builtin_shufflevector(v, v, 1, 2, 0, 3); };
  return turned(a * turned(b) - turned(a) * b);
}
inline Float4 min4(Float4 a, Float4 b) { return a < b ? a : b; }
inline Float4 max4(Float4 a, Float4 b) { return a > b ? a : b; }
inline Float4 abs4(Float4 a) { return max4(a, -a); }
inline float length3(Float4 a) { return std::sqrt(dot3(a, a)); }
/// Zero stays zero.
inline Float4 unit3(Float4 a) { return a * (1 / std::sqrt(dot3(a, a) + 1e-36F)); }
inline size_t longest_lane(Float4 a) {
  a = abs4(a);
  if (a[0] >= a[1] && a[0] >= a[2]) return 0;
  return a[1] >= a[2] ? 1 : 2;
}
/// From any vector with x, y and z.
template <typename Vector>
Float4 to_float4(const Vector& v) {
  return Float4{static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z), 0};
}

/// Without the call that std::lround is.
inline u32 round_positive(float value) { return (static_cast<u32>(2 * value) + 1) / 2; }

inline Float4 unpack_bytes(u32 value) {
  const auto bits = static_cast<int>(value);
  return __builtin_convertvector((Int4{bits & 255, (bits >> 8) & 255, (bits >> 16) & 255, 0}),
                                 Float4);
}
inline u32 pack_bytes(Int4 bytes) {
  return static_cast<u32>(bytes[0] | bytes[1] << 8 | bytes[2] << 16);
}

/// Tables between sRGB bytes and linear light. A byte survives the round trip.
class Srgb {
 public:
  static const Srgb& tables();

  [[nodiscard]] Float4 to_linear(u32 color) const {
    return Float4{linear_[color & 255], linear_[(color >> 8) & 255], linear_[(color >> 16) & 255],
                  0};
  }
  /// Clamps to [0, 1].
  [[nodiscard]] u32 from_linear(Float4 light) const {
    const Float4 zero{};
    const Float4 one = zero + 1;
    light = light > zero ? light : zero;
    light = light < one ? light : one;
    const Int4 step = __builtin_convertvector(light * float{kSteps} + 0.5F, Int4);
    return pack_bytes(Int4{encode(step[0]), encode(step[1]), encode(step[2]), 0});
  }

 private:
  static constexpr int kSteps = 16383;

  Srgb();
  [[nodiscard]] int encode(int step) const { return encoded_[static_cast<size_t>(step)]; }

  std::array<float, 256> linear_{};
  std::array<u8, kSteps + 1> encoded_{};
};

/// From sRGB components in [0, 1], clamped.
inline u32 pack_color(double red, double green, double blue) {
  const auto byte = [](double value) {
    return static_cast<int>(std::lround(std::clamp(value, 0.0, 1.0) * 255));
  };
  return pack_bytes(Int4{byte(red), byte(green), byte(blue), 0});
}

/// From a direction of any length. One of no length becomes NO_NORMAL.
inline u32 pack_normal(Float4 direction) {
  const float squared = dot3(direction, direction);
  const Float4 scaled = squared > 1e-37F ? direction * (127 / std::sqrt(squared)) : Float4{};
  return pack_bytes(__builtin_convertvector(scaled + 128.5F, Int4));
}
/// About 127 long.
inline Float4 unpack_normal(u32 value) { return unpack_bytes(value) - Float4{128, 128, 128, 0}; }

/// `normal`, turned round if it points against `reference`. The two sides of a thin wall are one
/// surface and must not cancel, while faces that meet at an edge of up to 120 degrees keep their
/// winding.
inline Float4 aligned_with(Float4 reference, Float4 normal) {
  const float along = dot3(reference, normal);
  const bool opposes =
      along < 0 && 4 * along * along > dot3(reference, reference) * dot3(normal, normal);
  return opposes ? -normal : normal;
}

}  // namespace octavo
