#include "octree/builder/statistics/spacing.h"

#include <algorithm>
#include <atomic>

#include "octree/base/io/parallel.h"

namespace octavo {
namespace {

constexpr size_t kProbeCount = 128;
// On a surface, a square as wide as the distance to this neighbour holds four points.
constexpr size_t kNeighbours = 12;
// Voxels suit this share of the probes. The rest are where the cloud is sparsest, and a surface
// bridges their gaps.
constexpr double kShareForCubes = 0.75;
constexpr double kShareForSurface = 0.5;
constexpr u32 kFilterBits = 18;

// The nearest places to one point of the sample, its own among them.
struct Probe {
  void offer(const glm::dvec3& place, double squared) {
    if (squared >= reach || std::any_of(nearest.begin(), nearest.end(),
                                        [&](const auto& one) { return one.second == place; }))
      return;
    const auto after = std::find_if(nearest.begin(), nearest.end(),
                                    [&](const auto& one) { return one.first > squared; });
    nearest.insert(after, {squared, place});
    if (nearest.size() <= kNeighbours) return;
    nearest.resize(kNeighbours + 1);
    reach = nearest.back().first;
  }
  [[nodiscard]] double squared_distance(const glm::dvec3& place) const {
    return glm::dot(place - centre, place - centre);
  }

  glm::dvec3 centre{0};
  std::vector<std::pair<double, glm::dvec3>> nearest;
  std::atomic<double> reach = std::numeric_limits<double>::infinity();  // squared
};

double suited_distance(std::span<const Probe> probes, double share) {
  std::vector<double> reaches(probes.size());
  std::transform(probes.begin(), probes.end(), reaches.begin(),
                 [](const Probe& probe) { return probe.reach.load(); });
  std::sort(reaches.begin(), reaches.end());
  return std::sqrt(reaches[static_cast<size_t>(share * static_cast<double>(reaches.size()))]);
}

// Which probes may be within a radius of a place: hashed cells of twice that size.
class ProbeFinder {
 public:
  ProbeFinder(std::span<const Probe> probes, const glm::dvec3& origin, double radius)
      : origin_(origin), scale_(0.5 / radius), lists_(1), list_of_cell_(size_t{1} << kFilterBits) {
    for (size_t index = 0; index < probes.size(); ++index) {
      for (int corner = 0; corner < 8; ++corner) {
        auto& list = list_of_cell_[cell_of(
            Box{probes[index].centre - radius, probes[index].centre + radius}.corner(corner))];
        if (list == 0) list = static_cast<std::uint16_t>(lists_.size());
        lists_.resize(std::max<size_t>(lists_.size(), list + 1U));
        if (lists_[list].empty() || lists_[list].back() != index) lists_[list].push_back(index);
      }
    }
  }
  [[nodiscard]] std::span<const size_t> near(const glm::dvec3& place) const {
    return lists_[list_of_cell_[cell_of(place)]];
  }

 private:
  [[nodiscard]] size_t cell_of(const glm::dvec3& place) const {
    u64 hash = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double cells = (place[axis] - origin_[axis]) * scale_ + 1;
      hash = (hash + static_cast<u64>(
                         static_cast<std::int64_t>(cells > 0 && cells < 0x1p62 ? cells : 0))) *
             0x9E3779B97F4A7C15;
    }
    return hash >> (64 - kFilterBits);
  }

  glm::dvec3 origin_;
  double scale_;
  std::vector<std::vector<size_t>> lists_;
  std::vector<std::uint16_t> list_of_cell_;
};

}  // namespace

// The sample gives a bound for the distances, and a pass over all points the true ones.
std::optional<double> voxel_size_for_points(const SourceSet& sources, const PointStatistics& cloud,
                                            bool has_surface, Reporter& reporter) {
  const auto [share, voxels_in_distance] =
      has_surface ? std::pair(kShareForSurface, 2) : std::pair(kShareForCubes, 1);
  std::vector<Probe> probes(std::min(kProbeCount, cloud.sample.size()));
  if (probes.empty()) return std::nullopt;
  Box around;
  for (size_t index = 0; index < probes.size(); ++index) {
    around.add(probes[index].centre = cloud.sample[index].position);
    for (const Point& point : cloud.sample)
      probes[index].offer(point.position, probes[index].squared_distance(point.position));
  }
  const double bound = std::min(suited_distance(probes, share), 2 * largest(cloud.bounds.extent()));
  // The neighbours of a point in a thin slice are mostly outside it.
  if ((cloud.count > cloud.sample.size() || cloud.is_cropped) && std::isnormal(bound)) {
    const ProbeFinder finder(probes, around.low, bound);
    std::vector<std::vector<std::pair<size_t, glm::dvec3>>> found(pipeline_slot_count());
    const auto search = [&](size_t slot, size_t, std::span<const Point> points) {
      found[slot].clear();
      for (const Point& point : points) {
        for (const size_t probe : finder.near(point.position)) {
          const double squared = probes[probe].squared_distance(point.position);
          if (squared > 0 && squared < probes[probe].reach.load(std::memory_order_relaxed))
            found[slot].emplace_back(probe, point.position);
        }
      }
    };
    scan_points(sources, "measuring their spacing", reporter, search, [&](size_t slot) {
      for (const auto& [probe, place] : found[slot])
        probes[probe].offer(place, probes[probe].squared_distance(place));
    });
  }
  const double size = suited_distance(probes, share) / voxels_in_distance;
  return std::isnormal(size) ? std::optional(size) : std::nullopt;
}

}  // namespace octavo
