#include "octree/builder/grid_choice.h"

#include <fmt/format.h>

#include "octree/base/error.h"
#include "octree/builder/statistics/bulk.h"
#include "octree/builder/statistics/spacing.h"

namespace octavo {
namespace {

// Beside a mesh that is mere scenery, a cloud still decides the voxels' size, or it would be dust.
bool is_mostly_points(const SourceSet& sources, const MeshStatistics& mesh,
                      const PointStatistics& cloud) {
  constexpr u64 kLeastCloudPoints = 1000;
  return mesh.bounds.is_empty() ||
         (sources.shapes().empty() &&
          cloud.count >= std::max(mesh.triangle_count, kLeastCloudPoints));
}

// Where formats differ, that of the largest part of the bulk counts, in whatever order they came.
u32 usual_up_axis(const MeshStatistics& mesh, const PointStatistics& cloud, const Box& bulk) {
  std::pair<double, u32> best(-std::numeric_limits<double>::infinity(), 1);
  for (u32 axis = 0; axis < 3; ++axis) {
    Box part = mesh.bounds_by_up_axis[axis];
    part.add(cloud.bounds_by_up_axis[axis]);
    if (!part.is_empty())
      best = std::max(
          best, {largest(glm::min(part.high, bulk.high) - glm::max(part.low, bulk.low)), axis});
  }
  return best.second;
}

// Degrees beside heights in metres make a needle, far from the origin for its width.
void refuse_degrees(const Box& box) {
  constexpr double kLeastSlenderness = 200;
  const double width = std::max(box.extent().x, box.extent().y);
  const glm::dvec3 farthest = glm::max(box.high, -box.low);
  if (width > 0 && box.extent().z > kLeastSlenderness * width &&
      std::max(farthest.x, farthest.y) <= 360 && std::min(farthest.x, farthest.y) <= 90 &&
      std::max(farthest.x, farthest.y) > 100 * width) {
    throw Error(
        "the points seem to be in degrees of latitude and longitude, since they form a needle in "
        "{}: "
        "project them to metres first, or give --resolution to build them as they are",
        describe(box));
  }
}

// The voxels along the longest side of `box`, of which the bulk takes `bulk_share`.
double resolution_for_points(const SourceSet& sources, const PointStatistics& cloud, const Box& box,
                             double bulk_share, bool has_surface, Reporter& reporter) {
  // A cloud of a few points still gets a picture in which they are apart.
  constexpr double kLeastResolution = 16;
  const double longest = largest(box.extent());
  return std::max(
      longest / voxel_size_for_points(sources, cloud, has_surface, reporter).value_or(longest),
      kLeastResolution / bulk_share);
}

// Across the bulk: a voxel for each pixel, as far as a quick build allows.
double resolution_for_picture(const Picture& picture, const Box& bulk, double area) {
  constexpr double kLeastResolution = 512;
  constexpr double kMostResolution = 8192;
  constexpr double kMostVoxels = 24e6;
  const double longest = largest(bulk.extent());
  double wanted = picture.longest_side;
  if (picture.pixel_size) {
    wanted = longest / *picture.pixel_size;
  } else if (picture.eye) {
    // From inside, most of what is seen is some way off.
    const double inside =
        std::min(glm::distance(*picture.eye, picture.target.value_or(bulk.centre())), longest / 4);
    const double outside =
        glm::distance(*picture.eye, glm::clamp(*picture.eye, bulk.low, bulk.high));
    wanted = longest / (std::max(inside, outside) * picture.pixel_slope);
  }
  const double affordable = std::clamp<double>(longest * std::sqrt(kMostVoxels / area),
                                               kDefaultResolution, kMostResolution);
  return std::ceil(wanted < affordable ? std::max(wanted, kLeastResolution) : affordable);
}

// Strays may take about as many voxels as the largest bulks do.
double resolution_for_meshes(const Box& box, double across_bulk, double bulk_share,
                             double stray_area) {
  constexpr double kMostStrayVoxels = 32e6;
  const double affordable = largest(box.extent()) * std::sqrt(kMostStrayVoxels / stray_area);
  return std::max(std::min(across_bulk / bulk_share, affordable), across_bulk);
}

// About `grid`, but such that whole voxels fill the cubes of the first voxel model, if it can be.
Grid aligned_with_cubes(const Grid& grid, const Box& box, const SourceSet& sources) {
  constexpr double kMostRefinement = 4;
  for (const auto& source : sources.sources()) {
    const std::optional<Box> cube = source->first_cube();
    if (!cube) continue;
    const double side =
        cube->extent().x / std::max(std::round(cube->extent().x / grid.voxel_size), 1.0);
    if (side * kMostRefinement < grid.voxel_size ||
        largest(box.extent()) / side + 2 > kMaxResolution)
      break;
    return fit_grid({cube->low - glm::ceil((cube->low - box.low) / side) * side, box.high}, 1,
                    side);
  }
  return grid;
}

// Outwards, to a hundredth of its size or so, so that it is short and cuts nothing off.
std::string describe_rounded(const Box& box) {
  const int decimals = 2 - static_cast<int>(std::floor(std::log10(largest(box.extent()))));
  const double step = std::pow(10.0, -decimals);
  const glm::dvec3 low = glm::floor(box.low / step - 0.01) * step;
  const glm::dvec3 high = glm::ceil(box.high / step + 0.01) * step;
  return fmt::format("{:.{}f}",
                     fmt::join(std::array{low.x, low.y, low.z, high.x, high.y, high.z}, ","),
                     std::max(decimals, 0));
}

}  // namespace

std::string describe(const Box& box) {
  return fmt::format("{},{},{},{},{},{}", box.low.x, box.low.y, box.low.z, box.high.x, box.high.y,
                     box.high.z);
}

// On a map, two coordinates are far from 0 and the height is not.
std::optional<u32> up_axis_on_map(const Box& box) {
  constexpr double kLeastMapCoordinate = 1e4;
  constexpr double kMostHeight = 3e4;  // of a mountain, in feet
  const glm::dvec3 nearest = glm::max(box.low, -box.high);
  const glm::dvec3 farthest = glm::max(box.high, -box.low);
  for (const int axis : {2, 1}) {
    const double level = std::min(nearest.x, nearest[3 - axis]);
    if (level > kLeastMapCoordinate && farthest[axis] < std::min(kMostHeight, level / 4))
      return static_cast<u32>(axis);
  }
  return std::nullopt;
}

GridChoice::GridChoice(const SourceSet& sources, const MeshStatistics& mesh, PointStatistics& cloud,
                       const BuildOptions& options, Reporter& reporter)
    : bounds(mesh.bounds) {
  bounds.add(cloud.bounds);
  if (bounds.is_empty()) throw Error("the input has no geometry");
  const Box box = options.bounds.value_or(bounds);
  // Each voxel of a voxel model is where its maker put it.
  const std::optional<double> own_side = sources.voxel_size();
  const std::optional<Bulk> found =
      options.bounds || own_side ? std::nullopt : find_bulk(sources, mesh, cloud, reporter);
  const auto [inner, stray_area] = found.value_or(Bulk{box});
  if (found) {
    bulk = inner;
    std::erase_if(cloud.sample,
                  [&](const Point& point) { return !found->box.contains(point.position); });
  }
  up_axis =
      options.up_axis.value_or(up_axis_on_map(inner).value_or(usual_up_axis(mesh, cloud, inner)));

  const bool is_cloud = is_mostly_points(sources, mesh, cloud);
  const double bulk_share = found ? largest(inner.extent()) / largest(box.extent()) : 1;
  const bool has_surface = options.attributes == Attributes::kColorAndNormal;
  double across_bulk = kDefaultResolution;
  if (options.picture && has_surface && sources.shapes().empty()) {
    const double area = mesh.footprint_before_block.back().shadow_area - stray_area;
    across_bulk = resolution_for_picture(*options.picture, inner, std::max(area, 1e-300));
  }
  double wanted = 0;
  if (own_side) {
    grid = fit_grid(options.bounds.value_or(Box{box.low - *own_side / 2, box.high + *own_side / 2}),
                    1, own_side);
  } else if (options.resolution || options.voxel_size) {
    grid = fit_grid(box, options.resolution.value_or(1), options.voxel_size);
  } else if (is_cloud && box.low == box.high) {
    grid = fit_grid(box, 1, 1);
  } else {
    if (is_cloud) refuse_degrees(inner);
    wanted = is_cloud
                 ? resolution_for_points(sources, cloud, box, bulk_share, has_surface, reporter)
                 : resolution_for_meshes(box, across_bulk, bulk_share, stray_area);
    grid = fit_grid(box, static_cast<u32>(std::min<double>(wanted, kMaxResolution)), {});
    if (!options.bounds) grid = aligned_with_cubes(grid, box, sources);
  }
  if (!found) return;
  const double lost = std::max(wanted, is_cloud || wanted == 0 ? 0 : across_bulk / bulk_share) /
                      largest(grid.resolution);
  reporter.warn(fmt::format(
      "some geometry lies far from the rest{}: --bounds {} leaves it out",
      lost > 1.5 ? fmt::format(", and makes the voxels {:.0f} times as large", lost) : "",
      describe_rounded(inner)));
}

}  // namespace octavo
