#pragma once

#include "octree/builder/statistics/point_statistics.h"

namespace octavo {

/// Colours for points that have none: by intensity where that tells points apart, else by height.
/// All inputs share its scales.
class PointPalette {
 public:
  /// Says what it chose.
  PointPalette(const PointStatistics& cloud, u32 up_axis, Reporter& reporter);

  [[nodiscard]] u32 color_of(const Point& point) const {
    if (point.kind <= Point::kExactColor) return point.value;
    if (point.kind == Point::kIntensity && intensities_.is_usable())
      return greys_[intensities_.step_of(std::bit_cast<float>(point.value))];
    return tints_[heights_.step_of(point.position[up_axis_])];
  }

 private:
  static constexpr size_t kSteps = 256;

  // Leaves out the extremes, which are often noise.
  struct Scale {
    void fit(std::vector<double> values);
    [[nodiscard]] bool is_usable() const { return steps_per_unit > 0; }
    [[nodiscard]] size_t step_of(double value) const {
      const double step = (value - low) * steps_per_unit + (is_usable() ? 0 : kSteps / 2.0);
      return step > 0 ? static_cast<size_t>(std::min(step, kSteps - 1.0)) : 0;
    }

    double low = 0;
    double steps_per_unit = 0;
  };

  int up_axis_;
  Scale intensities_;
  Scale heights_;
  std::array<u32, kSteps> greys_{};
  std::array<u32, kSteps> tints_{};
};

}  // namespace octavo
