#include "octree/builder/triangles/raster.h"

#include <cmath>
#include <optional>
#include <tuple>

namespace octavo {
namespace {

// Two margins in voxels. A half-open cell ends kOpenEnd before its upper boundary, nearer than any
// corner lies. A computed coordinate within kRounding below a boundary counts as on it; doubles are
// good to 2^-32 in the largest grid.
constexpr double kOpenEnd = kSnapVoxels / 4;
constexpr double kRounding = 0x1p-29;

// floor(value), clamped to [-1, limit].
int cell_of(double value, int limit) {
  return static_cast<int>(std::min(std::max(value, -1.0), static_cast<double>(limit)) + 1) - 1;
}

// a * b - c * d to within two ulps (Kahan).
double difference_of_products(double a, double b, double c, double d) {
  const double product = c * d;
  return std::fma(a, b, -product) + std::fma(-c, d, product);
}

double slope(double rise, double run) { return run > 0 ? rise / run : 0; }

// A triangle touches every voxel of its box if that is a single row, and no side of the grid cuts
// it.
bool fills_box(const CellBox& box, const glm::ivec3& resolution) {
  const glm::ivec3 extent = box.extent();
  return extent.x + extent.y + extent.z == largest(extent) + 2 && !box.is_empty() &&
         glm::all(glm::greaterThan(box.low, glm::ivec3(0))) &&
         glm::all(glm::lessThan(box.high, resolution - 1));
}

int child_shift(const Cube& cube) { return 2 * static_cast<int>(cube.level); }

// The mask of a box of few children, for which an exact answer is not worth its cost.
std::optional<u64> small_box_mask(const CellBox& voxels, const Cube& cube) {
  const CellBox inside = voxels.within(cube);
  if (inside.is_empty()) return 0;
  const CellBox cells = inside.shifted(child_shift(cube));
  const glm::ivec3 extent = cells.extent();
  if (extent.x * extent.y * extent.z > 4) return std::nullopt;
  return cells.mask();
}

}  // namespace

glm::dvec3 doubled_area_vector(const Corners& corners) {
  const glm::dvec3 a = corners[1] - corners[0];
  const glm::dvec3 b = corners[2] - corners[0];
  const glm::dvec3 area = glm::cross(a, b);
  if (glm::dot(area, area) > 0x1p-4 * glm::dot(a, a) * glm::dot(b, b)) return area;
  return {difference_of_products(a.y, b.z, a.z, b.y), difference_of_products(a.z, b.x, a.x, b.z),
          difference_of_products(a.x, b.y, a.y, b.x)};
}

CellBox voxel_box(const Corners& corners, const glm::ivec3& resolution) {
  CellBox box{};
  for (int axis = 0; axis < 3; ++axis) {
    const double low = std::min({corners[0][axis], corners[1][axis], corners[2][axis]});
    const double high = std::max({corners[0][axis], corners[1][axis], corners[2][axis]});
    box.low[axis] = std::max(cell_of(low, resolution[axis]), 0);
    box.high[axis] = cell_of(high, resolution[axis] - 1);
  }
  return box;
}

u64 touched_children(const Corners& corners, const glm::ivec3& resolution, const Cube& cube) {
  if (const auto mask = small_box_mask(voxel_box(corners, resolution), cube)) return *mask;
  return TriangleRaster(corners, resolution).touched_children(cube);
}

TriangleRaster::TriangleRaster(const Corners& corners, const glm::ivec3& resolution)
    : voxels_(voxel_box(corners, resolution)),
      fills_box_(fills_box(voxels_, resolution)),
      corner_(corners[0]),
      area_vector_(doubled_area_vector(corners)) {
  const int w = largest_axis(glm::abs(area_vector_));
  const int u = w == 0 ? 1 : 0;
  const int v = 3 - w - u;
  axes_ = {u, v, w};
  if (fills_box_) return;
  if (area_vector_[w] != 0) {
    w_per_u_ = -area_vector_[u] / area_vector_[w];
    w_per_v_ = -area_vector_[v] / area_vector_[w];
  }
  u_of_v_ = Outline(corners, v, u);
  w_of_v_ = Outline(corners, v, w);
  w_of_u_ = Outline(corners, u, w);
}

u64 TriangleRaster::touched_children(const Cube& cube) const {
  if (const auto mask = small_box_mask(voxels_, cube)) return *mask;
  u64 mask = 0;
  const glm::ivec3 shifts = 2 * axes_;
  for_each_column(cube, child_shift(cube), [&](int u, int v, int first_w, int last_w) {
    for (int w = first_w; w <= last_w; ++w) {
      mask |= u64{1} << (u << shifts.x | v << shifts.y | w << shifts.z);
    }
  });
  return mask;
}

bool TriangleRaster::find_spans(const Cube& cube, int cell_shift, Spans& spans) const {
  const CellBox inside = voxels_.within(cube);
  if (inside.is_empty()) return false;
  const CellBox cells = inside.shifted(cell_shift);
  spans.first_v = cells.low[axes_.y];
  spans.last_v = cells.high[axes_.y];
  u_of_v_.find_spans(cube, cell_shift, cells, spans.u_of_v);
  w_of_v_.find_spans(cube, cell_shift, cells, spans.w_of_v);
  w_of_u_.find_spans(cube, cell_shift, cells, spans.w_of_u);

  constexpr auto kOne = static_cast<double>(std::int64_t{1} << kPlaneShift);
  const auto fixed = [](double value) { return static_cast<std::int64_t>(value * kOne); };
  spans.plane_per_u = fixed(w_per_u_);
  spans.plane_per_v = fixed(w_per_v_);
  if (area_vector_[axes_.z] == 0) {  // a segment or a point, which its outlines describe fully
    spans.plane = 0;
    spans.plane_rise = fixed(kMaxCells);
    return true;
  }
  const double size = 1 << cell_shift;
  const glm::dvec3 from_corner = glm::dvec3(cube.corner) - corner_;
  const double fall = (std::min(w_per_u_, 0.0) + std::min(w_per_v_, 0.0)) * (size - kOpenEnd);
  const double lowest = w_per_u_ * from_corner[axes_.x] + w_per_v_ * from_corner[axes_.y] -
                        from_corner[axes_.z] + fall + kRounding;
  spans.plane = fixed(std::clamp(lowest / size, -8.0 * kMaxCells, 8.0 * kMaxCells));
  spans.plane_rise = fixed((std::abs(w_per_u_) + std::abs(w_per_v_)) * (1 - kOpenEnd / size));
  return true;
}

TriangleRaster::Outline::Outline(const Corners& corners, int strips_along, int spans_along)
    : strip_axis(strips_along), span_axis(spans_along) {
  const double s0 = corners[0][strip_axis];
  const double s1 = corners[1][strip_axis];
  const double s2 = corners[2][strip_axis];
  // Sorting by rank has no branch to mispredict.
  std::array<double, 3> values{};
  values[size_t{s1 < s0} + size_t{s2 < s0}] = corners[0][span_axis];
  values[size_t{s0 <= s1} + size_t{s2 < s1}] = corners[1][span_axis];
  values[size_t{s0 <= s2} + size_t{s1 <= s2}] = corners[2][span_axis];
  start = std::min({s0, s1, s2});
  middle = std::max(std::min(s0, s1), std::min(std::max(s0, s1), s2));
  end = std::max({s0, s1, s2});
  if (start == end) std::tie(values[0], values[1]) = std::minmax({values[0], values[1], values[2]});
  start_value = values[0];
  middle_value = values[1];
  long_slope = slope(values[2] - values[0], end - start);
  first_slope = slope(values[1] - values[0], middle - start);
  second_slope = slope(values[2] - values[1], end - middle);
}

// Within a strip, the outline's extremes lie on the strip's two sides or at the middle corner.
void TriangleRaster::Outline::find_spans(const Cube& cube, int cell_shift, const CellBox& cells,
                                         std::array<Span, kMaxCells>& spans) const {
  using Double2 = double __attribute__((vector_size(16)));
  using Int2 = int __attribute__((vector_size(8)));
  const auto both = [](double value) { return Double2{value, value}; };
  const auto min = [](Double2 a, Double2 b) { return a < b ? a : b; };
  const auto max = [](Double2 a, Double2 b) { return a > b ? a : b; };

  const double size = 1 << cell_shift;
  const double per_size = 1 / size;
  // Counting cells from 1 keeps coordinates positive, where truncation is floor.
  const double zero = cube.corner[span_axis] - size - kRounding;
  const Double2 least = {cells.low[span_axis] + 1.0, 0};
  const Double2 most = {kMaxCells + 1, cells.high[span_axis] + 1.0};
  Double2 sides =
      Double2{0, size - kOpenEnd} + (cube.corner[strip_axis] + cells.low[strip_axis] * size);
  for (int strip = cells.low[strip_axis]; strip <= cells.high[strip_axis]; ++strip, sides += size) {
    const Double2 at = min(max(sides, both(start)), both(end));
    const Double2 on_long = start_value + (at - start) * long_slope;
    const Double2 past_middle = at - middle;
    const Double2 on_bent = middle_value + min(past_middle, both(0)) * first_slope +
                            max(past_middle, both(0)) * second_slope;
    const double bend = past_middle[0] * past_middle[1] <= 0 ? middle_value : on_bent[0];
    const Double2 low = min(on_long, on_bent);
    const Double2 high = max(on_long, on_bent);
    const Double2 ends = {std::min({low[0], low[1], bend}), std::max({high[0], high[1], bend})};
    const Int2 span =
        __builtin_convertvector(min(max((ends - zero) * per_size, least), most), Int2);
    spans[static_cast<size_t>(strip)] = {span[0] - 1, span[1] - 1};
  }
}

}  // namespace octavo
