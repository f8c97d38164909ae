#pragma once

#include "scenes/importers/common/point_list.h"
#include "scenes/importers/ply/ply_rows.h"

namespace octavo {

/// Which properties of a PLY element mean what.
struct PlyRoles {
  using Triple = std::optional<std::array<size_t, 3>>;

  explicit PlyRoles(const PlyHeader::Element& element);

  [[nodiscard]] bool has_color() const { return color || packed_color || harmonics; }
  [[nodiscard]] Point::Kind kind() const {
    if (has_color()) return Point::kColor;
    return intensity ? Point::kIntensity : Point::kBare;
  }

  /// value(property) gives a number.
  template <typename Value>
  [[nodiscard]] RawPoint point(const Value& value) const {
    // The spherical harmonic of degree 0, and the logit of an opacity of one tenth.
    constexpr double kFirstHarmonic = 0.28209479177387814;
    constexpr double kLeastOpacity = -2.1972;
    const auto vector = [&](const std::array<size_t, 3>& at) {
      return glm::dvec3(value(at[0]), value(at[1]), value(at[2]));
    };
    RawPoint raw;
    if (position) raw.position = vector(*position);
    if (normal) raw.set_normal(normal_or_none(vector(*normal)));
    if (color) {
      raw.values = vector(*color);
    } else if (packed_color) {
      raw.values = unpack_color(value(*packed_color));
    } else if (harmonics) {
      raw.values = 0.5 + kFirstHarmonic * vector(*harmonics);
    } else if (intensity) {
      raw.values.x = static_cast<float>(value(*intensity));
    }
    if (opacity && value(*opacity) < kLeastOpacity) raw.leave_out(Point::kClear);
    return raw;
  }
  [[nodiscard]] RawPoint point_in(PlyRow row) const {
    return point([&](size_t property) { return row[property][0]; });
  }

  Triple position, normal, color;
  std::optional<size_t> packed_color;  // as PCL writes it, with blue lowest
  Triple harmonics;                    // of a Gaussian splat
  std::optional<size_t> opacity;       // likewise, as a logit
  std::optional<size_t> intensity, u, v, texture, indices, corner_uvs;
  std::optional<float> white;  // unless only the values tell how far colours run

 private:
  [[nodiscard]] glm::vec3 unpack_color(double value) const;

  bool packs_into_float_ = false;
};

}  // namespace octavo
