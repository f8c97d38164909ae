#include "octree/builder/statistics/point_statistics.h"

#include <fmt/core.h>

#include "octree/base/io/parallel.h"
#include "octree/builder/statistics/position_sample.h"

namespace octavo {
namespace {

using OmissionCounts = std::array<u64, Point::kOmissionCount>;

struct Tallies {
  Box bounds;
  u32 up_axis = 0;
  u64 count = 0;
  bool is_cropped = false;
  OmissionCounts omitted{};
  u32 kinds = 0;  // a bit for each, and four higher for points that want a normal
  PositionSample::Candidates candidates;
};

void report(const OmissionCounts& omitted, Reporter& reporter) {
  constexpr std::array<std::string_view, Point::kOmissionCount> kReasons = {
      "they are not finite", "they are marked as withheld", "they are classed as noise",
      "they are splats of under 10% opacity"};
  for (size_t reason = 0; reason < omitted.size(); ++reason) {
    if (omitted[reason] > 0)
      reporter.warn(
          fmt::format("points left out, since {}: {}", kReasons[reason], omitted[reason]));
  }
}

}  // namespace

PointStatistics::PointStatistics(const SourceSet& sources, const std::optional<Box>& crop,
                                 Reporter& reporter) {
  std::vector<Tallies> slots(pipeline_slot_count());
  PositionSample positions;
  OmissionCounts omitted{};
  u32 kinds = 0;
  const auto measure = [&](size_t slot, size_t block, std::span<const Point> points) {
    Tallies own;
    own.up_axis = sources.up_axis_of_point_block(block);
    for (const Point& point : points) {
      const glm::dvec3& at = point.position;
      if (!std::isfinite(at.x + at.y + at.z)) {
        ++own.omitted[point.omission];
        continue;
      }
      own.bounds.add(at);
      if (crop && !crop->contains(at)) {
        own.is_cropped = true;
        continue;
      }
      ++own.count;
      own.kinds |= 1U << (point.normal == NO_NORMAL ? 0 : 4) << point.kind;
      positions.offer(point, own.candidates);
    }
    slots[slot] = std::move(own);
  };
  const auto add_up = [&](size_t slot) {
    const Tallies own = std::move(slots[slot]);
    bounds.add(own.bounds);
    bounds_by_up_axis[own.up_axis].add(own.bounds);
    count += own.count;
    is_cropped = is_cropped || own.is_cropped;
    std::ranges::transform(omitted, own.omitted, omitted.begin(), std::plus());
    kinds |= own.kinds;
    positions.add(own.candidates);
  };
  scan_points(sources, "measuring points", reporter, measure, add_up);
  report(omitted, reporter);
  sample = positions.finish();
  wants_normals = kinds >> 4 != 0;
  has_bare_points = (kinds & 0x11U << Point::kBare) != 0;
  has_intensities = (kinds & 0x11U << Point::kIntensity) != 0;
}

}  // namespace octavo
