#pragma once

#include <atomic>
#include <vector>

#include "octree/builder/triangles/grid_fit.h"

namespace octavo {

/// Coarse cells around a core, eight times as wide as it, which tell what is connected to it. Any
/// number of threads may mark cells.
class Occupancy {
 public:
  explicit Occupancy(const Box& core);

  void mark(const glm::dvec3& point);
  /// Its corners, and the edges that have both ends among the cells: one that leaves them may be a
  /// spike.
  void mark(const Corners& triangle);

  /// Floods the marked cells that touch the core or a flooded cell, if only at a corner. Returns
  /// whether that reaches the outermost cells.
  bool flood();
  [[nodiscard]] bool is_flooded(const glm::dvec3& point) const;

 private:
  enum State : u8 { kEmpty, kMarked, kFlooded };

  [[nodiscard]] std::optional<size_t> cell_of(const glm::dvec3& point) const;

  Box core_;
  Grid grid_;
  std::vector<std::atomic<State>> cells_;
};

}  // namespace octavo
