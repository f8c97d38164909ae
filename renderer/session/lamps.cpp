#include "renderer/session/lamps.h"

#include <algorithm>

#include "octree/base/color.h"
#include "octree/format/overview.h"

namespace octavo {
namespace {

constexpr int kMostRefinements = 400;

// About the light that a cell gives off.
double power_of(const Overview::Cell& cell) {
  const double child_size = cell.cube.child_size();
  return double{sum_lanes(Srgb::tables().to_linear(cell.emission))} * count_bits(cell.node.mask) *
         child_size * child_size;
}

// Splits the cells that are largest and brightest first.
std::vector<Overview::Cell> emissive_cells(const OctreeFile& file) {
  const auto is_less_urgent = [](const Overview::Cell& a, const Overview::Cell& b) {
    const auto urgency = [](const Overview::Cell& cell) {
      return power_of(cell) * cell.cube.level * cell.cube.size();
    };
    return urgency(a) < urgency(b);
  };
  Overview overview(file);
  std::vector cells = {overview.root()};
  for (int round = 0; round < kMostRefinements && !cells.empty() && cells[0].cube.level > 0;
       ++round) {
    std::pop_heap(cells.begin(), cells.end(), is_less_urgent);
    const Overview::Cell parent = cells.back();
    cells.pop_back();
    for (const Overview::Cell& child : overview.children_of(parent)) {
      if (child.emission == 0) continue;
      cells.push_back(child);
      std::push_heap(cells.begin(), cells.end(), is_less_urgent);
    }
  }
  return cells;
}

struct Cluster {
  explicit Cluster(std::span<Overview::Cell> members) : cells(members) {
    for (const Overview::Cell& cell : cells) {
      box.add(Box{cell.cube.corner, cell.cube.corner + cell.cube.size()});
      corners.add(glm::dvec3(cell.cube.corner));
      power += power_of(cell);
    }
  }
  [[nodiscard]] double looseness() const {
    return power * glm::dot(corners.extent(), corners.extent());
  }

  std::span<Overview::Cell> cells;
  Box box;
  Box corners;
  double power = 0;
};

}  // namespace

std::vector<Lamp> find_lamps(const OctreeFile& file) {
  if (!file.header().has(CHANNEL_EMISSION)) return {};
  std::vector<Overview::Cell> cells = emissive_cells(file);
  if (cells.empty()) return {};
  std::vector clusters = {Cluster(cells)};
  const double total_power = clusters[0].power;
  while (clusters.size() < MAX_LAMPS) {
    Cluster& loosest = *std::max_element(
        clusters.begin(), clusters.end(),
        [](const Cluster& a, const Cluster& b) { return a.looseness() < b.looseness(); });
    if (loosest.looseness() == 0) break;
    const int axis = largest_axis(loosest.corners.extent());
    const std::span members = loosest.cells;
    const auto upper =
        std::stable_partition(members.begin(), members.end(), [&](const Overview::Cell& cell) {
          return cell.cube.corner[axis] < loosest.corners.centre()[axis];
        });
    loosest = Cluster({members.begin(), upper});
    clusters.emplace_back(std::span(upper, members.end()));
  }

  std::vector<Lamp> lamps;
  for (const Cluster& cluster : clusters) {
    const glm::vec3 low = cluster.box.low - file.header().grid().root().size() / 2.0;
    const glm::vec3 size = cluster.box.extent();
    lamps.push_back({{low.x, low.y, low.z},
                     static_cast<float>(cluster.power / total_power),
                     {size.x, size.y, size.z},
                     0});
  }
  return lamps;
}

}  // namespace octavo
