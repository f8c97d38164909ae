#include "octree/builder/statistics/occupancy.h"

namespace octavo {
namespace {

constexpr int kSide = 128;
constexpr double kCellsAcrossCore = 16;
constexpr auto kRelaxed = std::memory_order_relaxed;

size_t index_of(const glm::ivec3& cell) {
  const int index = (cell.z * kSide + cell.y) * kSide + cell.x;
  return static_cast<size_t>(index);
}

template <typename Visit>
void for_each_cell(const glm::ivec3& low, const glm::ivec3& high, const Visit& visit) {
  for (int z = std::max(low.z, 0); z <= std::min(high.z, kSide - 1); ++z) {
    for (int y = std::max(low.y, 0); y <= std::min(high.y, kSide - 1); ++y) {
      for (int x = std::max(low.x, 0); x <= std::min(high.x, kSide - 1); ++x)
        visit(glm::ivec3(x, y, z));
    }
  }
}

}  // namespace

Occupancy::Occupancy(const Box& core) : core_(core), cells_(size_t{kSide} * kSide * kSide) {
  const double size = largest(core.extent()) / kCellsAcrossCore;
  grid_ = {core.centre() - size * kSide / 2, size, glm::ivec3(kSide)};
}

std::optional<size_t> Occupancy::cell_of(const glm::dvec3& point) const {
  const glm::dvec3 at = grid_.to_voxels(point);
  if (!Box{glm::dvec3(0), glm::dvec3(kSide - 0x1p-20)}.contains(at)) return std::nullopt;
  return index_of(at);
}

// Most points find their cell marked, and leave its cache line shared.
void Occupancy::mark(const glm::dvec3& point) {
  if (const auto cell = cell_of(point); cell && cells_[*cell].load(kRelaxed) == kEmpty)
    cells_[*cell].store(kMarked, kRelaxed);
}

void Occupancy::mark(const Corners& triangle) {
  for (size_t corner = 0; corner < 3; ++corner) {
    const glm::dvec3& from = triangle[corner];
    const glm::dvec3& to = triangle[(corner + 1) % 3];
    mark(from);
    const double length = largest(glm::abs(to - from)) / grid_.voxel_size;
    if (length < 1 || !cell_of(from) || !cell_of(to)) continue;
    const int steps = static_cast<int>(length) + 1;
    for (int step = 1; step < steps; ++step)
      mark(glm::mix(from, to, static_cast<double>(step) / steps));
  }
}

bool Occupancy::flood() {
  std::vector<glm::ivec3> open;
  const auto take = [&](const glm::ivec3& cell) {
    if (cells_[index_of(cell)].load(kRelaxed) != kMarked) return;
    cells_[index_of(cell)].store(kFlooded, kRelaxed);
    open.push_back(cell);
  };
  for_each_cell(grid_.to_voxels(core_.low) - 1.0, grid_.to_voxels(core_.high) + 1.0, take);
  bool reaches_border = false;
  while (!open.empty()) {
    const glm::ivec3 cell = open.back();
    open.pop_back();
    reaches_border = reaches_border || largest(cell) == kSide - 1 || largest(-cell) == 0;
    for_each_cell(cell - 1, cell + 1, take);
  }
  return reaches_border;
}

bool Occupancy::is_flooded(const glm::dvec3& point) const {
  const auto cell = cell_of(point);
  return cell && cells_[*cell].load(kRelaxed) == kFlooded;
}

}  // namespace octavo
