#include "octree/build/points/census.h"

#include <algorithm>
#include <atomic>

#include "octree/io/parallel.h"

namespace octavo {
namespace {

constexpr size_t kSampleSize = 8192;

// The sample is the points whose lots are lowest.
struct Drawn {
  u64 lot;
  Point point;
  bool operator<(const Drawn& other) const { return lot < other.lot; }
};

u64 lot_of(u64 block, u64 index) {
  u64 x = (block << 32 | index) * 0x9E3779B97F4A7C15;
  x = (x ^ x >> 32) * 0xD6E8FEB86659FD93;
  return x ^ x >> 32;
}

struct Tallies {
  Box bounds;
  u64 count = 0;
  u64 unusable_count = 0;
  u32 kinds = 0;  // a bit for each
  std::vector<Drawn> drawn;
};

}  // namespace

void scan_points(const SourceSet& sources, std::string_view phase, Reporter& reporter,
                 const std::function<void(size_t, size_t, std::span<const Point>)>& measure,
                 const std::function<void(size_t)>& add_up) {
  std::vector<size_t> blocks(pipeline_slot_count());
  std::vector<std::vector<Point>> buffers(thread_count());
  size_t next = 0;
  const auto read = [&](size_t slot) {
    std::vector<Point>& points = buffers[thread_index()];
    sources.read_points(blocks[slot], points);
    measure(slot, blocks[slot], points);
  };
  const auto finish = [&](size_t slot) {
    add_up(slot);
    reporter.advance(1);
  };
  reporter.begin_phase(phase, sources.point_block_count(), "blocks");
  run_pipeline([&](size_t slot) { return (blocks[slot] = next++) < sources.point_block_count(); },
               {{Stage::kParallel, read}, {Stage::kInOrder, finish}});
}

Census::Census(const SourceSet& sources, const std::optional<Box>& crop, Reporter& reporter) {
  std::vector<Tallies> slots(pipeline_slot_count());
  std::vector<Drawn> drawn;
  std::atomic<u64> highest_lot = ~u64{0};
  u32 kinds = 0;
  const auto measure = [&](size_t slot, size_t block, std::span<const Point> points) {
    Tallies own;
    const u64 threshold = highest_lot;
    for (size_t index = 0; index < points.size(); ++index) {
      const glm::dvec3& at = points[index].position;
      if (!std::isfinite(at.x + at.y + at.z)) {
        ++own.unusable_count;
        continue;
      }
      own.bounds.add(at);
      if (crop && glm::clamp(at, crop->low, crop->high) != at) continue;
      ++own.count;
      own.kinds |= 1U << (points[index].normal == NO_NORMAL ? 0 : 4) << points[index].kind;
      if (lot_of(block, index) <= threshold)
        own.drawn.push_back({lot_of(block, index), points[index]});
    }
    slots[slot] = std::move(own);
  };
  const auto keep_lowest = [&] {
    std::sort(drawn.begin(), drawn.end());
    drawn.resize(std::min(drawn.size(), kSampleSize));
  };
  const auto add_up = [&](size_t slot) {
    const Tallies& own = slots[slot];
    bounds.add(own.bounds);
    count += own.count;
    unusable_count += own.unusable_count;
    kinds |= own.kinds;
    drawn.insert(drawn.end(), own.drawn.begin(), own.drawn.end());
    if (drawn.size() < 2 * kSampleSize) return;
    keep_lowest();
    highest_lot = drawn.back().lot;
  };
  scan_points(sources, "measuring points", reporter, measure, add_up);
  keep_lowest();
  for (const Drawn& one : drawn) sample.push_back(one.point);
  wants_normals = kinds >> 4 != 0;
  has_bare_points = (kinds & 0x11U << Point::kBare) != 0;
  has_intensities = (kinds & 0x11U << Point::kIntensity) != 0;
}

Box Census::core() const {
  Box box;
  for (int axis = 0; axis < 3 && !sample.empty(); ++axis) {
    std::vector<double> values(sample.size());
    std::transform(sample.begin(), sample.end(), values.begin(),
                   [&](const Point& point) { return point.position[axis]; });
    std::sort(values.begin(), values.end());
    box.low[axis] = values[values.size() / 100];
    box.high[axis] = values[values.size() - 1 - values.size() / 100];
  }
  return box;
}

}  // namespace octavo
