// The bulk is found in three steps. A sample gives a core that holds most vertices and points.
// Large surfaces join it, however few vertices they have. Then it grows over all that is connected
// to it.
#include "octree/builder/statistics/bulk.h"

#include <map>

#include "octree/base/io/parallel.h"
#include "octree/builder/statistics/occupancy.h"

namespace octavo {
namespace {

// To be left out, 5% of the sample must halve the core's size, 20% must shrink it 28 times, and 40%
// 2000 times.
constexpr double kShareExponent = 15;
constexpr double kSmallSample = 1000;
// Surfaces are no strays if their area is this share of the square of their distance.
constexpr double kLeastSurfaceShare = 0.01;
constexpr std::string_view kPhase = "finding strays";

double distance_along_axes(const glm::dvec3& a, const glm::dvec3& b) {
  return largest(glm::abs(a - b));
}

Box core_of(std::vector<glm::dvec3> sample) {
  glm::dvec3 median(0);
  for (int axis = 0; axis < 3; ++axis) {
    const auto middle = sample.begin() + std::ssize(sample) / 2;
    std::ranges::nth_element(sample, middle, {}, [axis](const glm::dvec3& at) { return at[axis]; });
    median[axis] = (*middle)[axis];
  }
  const auto distance = [&](const glm::dvec3& at) { return distance_along_axes(at, median); };
  std::ranges::sort(sample, {}, distance);
  const auto cost = [&](size_t count) {
    return std::log(distance(sample[count - 1])) -
           kShareExponent * std::log(static_cast<double>(count));
  };
  size_t best = sample.size();
  // Among a few positions, wide gaps are common.
  double least_cost = cost(best) - std::log1p(kSmallSample / static_cast<double>(best));
  for (size_t count = best - 1; 2 * count > sample.size(); --count) {
    if (cost(count) < least_cost) least_cost = cost(best = count);
  }
  Box core;
  for (const glm::dvec3& at : std::span(sample).first(best)) core.add(at);
  return core;
}

// Triangles count by the octave of their farthest corner's distance from the core's centre.
void add_large_surfaces(const SourceSet& sources, Reporter& reporter, Box& core) {
  struct Octave {
    double area = 0;
    Box box;
  };
  using Octaves = std::map<int, Octave>;
  const glm::dvec3 centre = core.centre();
  std::vector<Octaves> slots(pipeline_slot_count());
  Octaves all;
  const auto measure = [&](size_t slot, size_t, std::span<const Triangle> triangles) {
    slots[slot].clear();
    for (const Triangle& triangle : triangles) {
      const Box box = triangle.bounds();
      if (core.contains(box.low) && core.contains(box.high)) continue;
      Octave& octave = slots[slot][std::ilogb(
          std::max(distance_along_axes(box.low, centre), distance_along_axes(box.high, centre)))];
      octave.area += Footprint(triangle.positions).shadow_area;
      octave.box.add(box);
    }
  };
  scan_triangles(sources, kPhase, reporter, measure, [&](size_t slot) {
    for (const auto& [exponent, octave] : slots[slot]) {
      all[exponent].area += octave.area;
      all[exponent].box.add(octave.box);
    }
  });
  for (const auto& [exponent, octave] : all) {
    if (octave.area >= std::ldexp(kLeastSurfaceShare, 2 * (exponent + 1))) core.add(octave.box);
  }
}

// Returns the box of all vertices and points that are connected to the core, and whether more may
// be, outside the cells.
std::pair<Bulk, bool> grow(const SourceSet& sources, const Box& core, Reporter& reporter) {
  Occupancy cells(core);
  const auto nothing = [](size_t) {};
  scan_triangles(
      sources, kPhase, reporter,
      [&](size_t, size_t, std::span<const Triangle> triangles) {
        for (const Triangle& triangle : triangles) cells.mark(triangle.positions);
      },
      nothing);
  scan_points(
      sources, kPhase, reporter,
      [&](size_t, size_t, std::span<const Point> points) {
        for (const Point& point : points) cells.mark(point.position);
      },
      nothing);
  const bool reaches_border = cells.flood();

  std::vector<Bulk> slots(pipeline_slot_count());
  Bulk bulk{core};
  const auto add_up = [&](size_t slot) {
    bulk.box.add(slots[slot].box);
    bulk.stray_area += slots[slot].stray_area;
  };
  scan_triangles(
      sources, kPhase, reporter,
      [&](size_t slot, size_t, std::span<const Triangle> triangles) {
        Bulk own;
        for (const Triangle& triangle : triangles) {
          bool is_stray = false;
          for (const glm::dvec3& corner : triangle.positions) {
            const bool is_flooded = cells.is_flooded(corner);
            if (is_flooded) own.box.add(corner);
            is_stray = is_stray || !is_flooded;
          }
          if (is_stray) own.stray_area += Footprint(triangle.positions).shadow_area;
        }
        slots[slot] = own;
      },
      add_up);
  scan_points(
      sources, kPhase, reporter,
      [&](size_t slot, size_t, std::span<const Point> points) {
        Bulk own;
        for (const Point& point : points) {
          if (cells.is_flooded(point.position)) own.box.add(point.position);
        }
        slots[slot] = own;
      },
      add_up);
  return {bulk, reaches_border};
}

// Meshes and clouds each have a core of their own, so that neither is lost beside a much denser
// other.
Box core_of(const SourceSet& sources, const MeshStatistics& mesh, const PointStatistics& cloud) {
  constexpr size_t kLeastShare = 100;
  Box core;
  for (const std::vector<Point>* sample : {&mesh.sample, &cloud.sample}) {
    if (sample->size() * kLeastShare <= mesh.sample.size() + cloud.sample.size()) continue;
    std::vector<glm::dvec3> positions(sample->size());
    std::ranges::transform(*sample, positions.begin(), &Point::position);
    core.add(core_of(std::move(positions)));
  }
  for (const Shape* shape : sources.shapes()) core.add(shape->bounds());
  return core;
}

}  // namespace

std::optional<Bulk> find_bulk(const SourceSet& sources, const MeshStatistics& mesh,
                              const PointStatistics& cloud, Reporter& reporter) {
  Box whole = mesh.bounds;
  whole.add(cloud.bounds);
  const auto is_much_smaller = [&](const Box& box) {
    const double size = largest(box.extent());
    return std::isnormal(size) && size > 0 && 2 * size < largest(whole.extent());
  };
  Bulk bulk{core_of(sources, mesh, cloud)};
  if (is_much_smaller(bulk.box)) add_large_surfaces(sources, reporter, bulk.box);
  for (bool may_grow = true; may_grow && is_much_smaller(bulk.box);)
    std::tie(bulk, may_grow) = grow(sources, bulk.box, reporter);
  return is_much_smaller(bulk.box) ? std::optional(bulk) : std::nullopt;
}

}  // namespace octavo
