#include "octree/builder/points/palette.h"

#include "octree/base/color.h"

namespace octavo {

void PointPalette::Scale::fit(std::vector<double> values) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  if (values.empty()) return;
  std::sort(values.begin(), values.end());
  low = values[values.size() / 50];
  const double range = values[values.size() - 1 - values.size() / 50] - low;
  steps_per_unit = std::isnormal(range) ? kSteps / range : 0;
}

PointPalette::PointPalette(const PointStatistics& cloud, u32 up_axis, Reporter& reporter)
    : up_axis_(static_cast<int>(up_axis)) {
  std::vector<double> intensities;
  std::vector<double> heights;
  for (const Point& point : cloud.sample) {
    if (point.kind == Point::kIntensity) intensities.push_back(std::bit_cast<float>(point.value));
    heights.push_back(point.position[up_axis_]);
  }
  intensities_.fit(std::move(intensities));
  heights_.fit(std::move(heights));
  const std::array<glm::dvec3, 5> stops = {{{0.25, 0.42, 0.66},
                                            {0.30, 0.66, 0.62},
                                            {0.66, 0.78, 0.42},
                                            {0.90, 0.72, 0.38},
                                            {0.92, 0.88, 0.84}}};
  for (size_t step = 0; step < kSteps; ++step) {
    const double share = static_cast<double>(step) / kSteps;
    const double grey = glm::mix(0.3, 0.92, share);
    const auto stop = static_cast<size_t>(share * 4);
    const glm::dvec3 tint = glm::mix(stops[stop], stops[stop + 1], glm::fract(share * 4));
    greys_[step] = pack_color(grey, grey, grey);
    tints_[step] = pack_color(tint.x, tint.y, tint.z);
  }
  if (intensities_.is_usable())
    reporter.note("points without colours are shaded by their intensity");
  if (cloud.has_bare_points || (cloud.has_intensities && !intensities_.is_usable()))
    reporter.note("points without colours are tinted by their height");
}

}  // namespace octavo
