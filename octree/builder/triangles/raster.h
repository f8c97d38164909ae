// Conservative voxelisation. A triangle touches a cell if their three axis projections overlap and
// its plane passes through the cell (Schwarz and Seidel, "Fast Parallel Surface and Solid
// Voxelization on GPUs", 2010). Here each test is solved for a range of cells, so no cell is
// tested on its own.
#pragma once

#include <algorithm>

#include "octree/builder/triangles/grid_fit.h"

namespace octavo {

/// The cross product of the edges, accurate for slivers too.
glm::dvec3 doubled_area_vector(const Corners& corners);

/// Cells from `low` to `high`, both included.
struct CellBox {
  glm::ivec3 low;
  glm::ivec3 high;

  [[nodiscard]] bool is_empty() const { return glm::any(glm::lessThan(high, low)); }
  [[nodiscard]] glm::ivec3 extent() const { return high - low + 1; }
  [[nodiscard]] CellBox shifted(int shift) const { return {low >> shift, high >> shift}; }
  /// Of a box of a cell's children, which is not empty.
  [[nodiscard]] u64 mask() const {
    const auto run = [](u64 ones, int count, int stride) { return ones >> (stride * (4 - count)); };
    return run(0xF, extent().x, 1) * run(0x1111, extent().y, 4) *
               run(0x0001000100010001, extent().z, 16)
           << child_bit(low);
  }
  [[nodiscard]] CellBox within(const Cube& cube) const {
    return {glm::max(low - cube.corner, 0), glm::min(high - cube.corner, cube.size() - 1)};
  }
};

/// The voxels of the grid that the box around `corners` touches.
CellBox voxel_box(const Corners& corners, const glm::ivec3& resolution);

/// The children of `cube` that a triangle may touch: all that it does, and few others.
u64 touched_children(const Corners& corners, const glm::ivec3& resolution, const Cube& cube);

/// One triangle, set up to be walked in any number of cubes.
class TriangleRaster {
 public:
  static constexpr int kMaxCells = 16;

  TriangleRaster(const Corners& corners, const glm::ivec3& resolution);

  [[nodiscard]] const glm::dvec3& area_vector() const { return area_vector_; }
  /// The axes of the walk. The triangle is seen along the last, which is its normal's largest.
  [[nodiscard]] const glm::ivec3& axes() const { return axes_; }
  [[nodiscard]] u64 touched_children(const Cube& cube) const;

  /// Cuts `cube` into at most kMaxCells cells a side, of 2^cell_shift voxels, and calls
  /// visit(u, v, first w, last w) for each column of touched cells. The range may be empty.
  template <typename Visit>
  void for_each_column(const Cube& cube, int cell_shift, const Visit& visit) const {
    if (fills_box_) return for_each_column_of_box(voxels_.within(cube), cell_shift, visit);
    Spans spans;
    if (!find_spans(cube, cell_shift, spans)) return;
    for (int v = spans.first_v; v <= spans.last_v; ++v) {
      const Span columns = spans.u_of_v[static_cast<size_t>(v)];
      const Span row = spans.w_of_v[static_cast<size_t>(v)];
      std::int64_t plane = spans.plane + v * spans.plane_per_v + columns.first * spans.plane_per_u;
      for (int u = columns.first; u <= columns.last; ++u, plane += spans.plane_per_u) {
        const Span column = spans.w_of_u[static_cast<size_t>(u)];
        const auto first = static_cast<int>(plane >> kPlaneShift);
        const auto last = static_cast<int>((plane + spans.plane_rise) >> kPlaneShift);
        visit(u, v, std::max({first, row.first, column.first}),
              std::min({last, row.last, column.last}));
      }
    }
  }

 private:
  static constexpr int kPlaneShift = 54;

  struct Span {
    int first;
    int last;
  };
  struct Spans {
    int first_v;
    int last_v;
    std::array<Span, kMaxCells> u_of_v;
    std::array<Span, kMaxCells> w_of_v;
    std::array<Span, kMaxCells> w_of_u;
    // The plane's lowest w over column (0, 0), in fixed point, and how much higher its highest is.
    std::int64_t plane;
    std::int64_t plane_rise;
    std::int64_t plane_per_u;
    std::int64_t plane_per_v;
  };

  // The triangle projected on two axes, cut into strips along the first.
  struct Outline {
    Outline() = default;
    Outline(const Corners& corners, int strips_along, int spans_along);
    void find_spans(const Cube& cube, int cell_shift, const CellBox& cells,
                    std::array<Span, kMaxCells>& spans) const;

    int strip_axis = 0;
    int span_axis = 0;
    double start = 0, middle = 0, end = 0;  // the corners, sorted along the strip axis
    double start_value = 0, middle_value = 0;
    double long_slope = 0, first_slope = 0, second_slope = 0;
  };

  template <typename Visit>
  void for_each_column_of_box(const CellBox& box, int shift, const Visit& visit) const {
    if (box.is_empty()) return;
    const auto [low, high] = box.shifted(shift);
    for (int v = low[axes_.y]; v <= high[axes_.y]; ++v) {
      for (int u = low[axes_.x]; u <= high[axes_.x]; ++u) visit(u, v, low[axes_.z], high[axes_.z]);
    }
  }

  bool find_spans(const Cube& cube, int cell_shift, Spans& spans) const;

  CellBox voxels_;
  bool fills_box_;  // as most triangles of a dense mesh do, which then need no outlines
  glm::dvec3 corner_;
  glm::dvec3 area_vector_;
  glm::ivec3 axes_;
  double w_per_u_ = 0;
  double w_per_v_ = 0;
  Outline u_of_v_;
  Outline w_of_v_;
  Outline w_of_u_;
};

}  // namespace octavo
