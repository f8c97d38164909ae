#include "octree/builder/points/cloud.h"

#include "octree/base/io/parallel.h"
#include "octree/builder/points/sorter.h"
#include "octree/builder/points/surfel_finder.h"
#include "octree/builder/points/surfel_list.h"
#include "octree/builder/triangles/grid_fit.h"

namespace octavo {
namespace {

constexpr u64 kBlockSites = 4096;

// Leaves out those that are outside the grid or the crop. As for triangles, the upper faces are
// inside.
void place_points(std::span<const Point> points, const Grid& grid, const std::optional<Box>& crop,
                  const PointPalette& palette, std::vector<VoxelSample>& samples) {
  const glm::dvec3 snap = snap_distances(grid);
  const glm::dvec3 end = crop ? grid.to_voxels(crop->high) : glm::dvec3(grid.resolution);
  const Box inside{glm::dvec3(0), end + 2.0 * snap};
  for (const Point& point : points) {
    const glm::dvec3 at = grid.to_voxels(point.position) + snap;
    if (!inside.contains(at)) continue;
    const glm::ivec3 voxel = glm::min(glm::ivec3(at), grid.resolution - 1);
    const u32 color =
        palette.color_of(point) | (point.kind == Point::kExactColor ? VoxelSample::kIsExact : 0);
    samples.emplace_back(VoxelSample{tree_key(voxel), color, point.normal, {}, 0})
        .set_position(to_float4(at - glm::dvec3(voxel & -cell_size(1))));
  }
}

SampleRun find_sites(const SourceSet& sources, const Grid& grid, const std::optional<Box>& crop,
                     const PointPalette& palette, Workspace& workspace) {
  std::vector<std::vector<Point>> buffers(thread_count());
  const auto read = [&](size_t block, std::vector<VoxelSample>& samples) {
    std::vector<Point>& points = buffers[thread_index()];
    sources.read_points(block, points);
    place_points(points, grid, crop, palette, samples);
  };
  return sort_samples({"points", sources.point_block_count(), Source::kBlockPoints, read, true},
                      workspace);
}

SampleRun find_surfels(const VoxelList& sites, const Grid& grid, Workspace& workspace) {
  std::vector<std::unique_ptr<SurfelFinder>> finders(thread_count());
  const u64 count = sites.samples().size();
  const auto read = [&](size_t block, std::vector<VoxelSample>& samples) {
    std::unique_ptr<SurfelFinder>& finder = finders[thread_index()];
    if (!finder) finder = std::make_unique<SurfelFinder>(sites, grid);
    finder->find(block * kBlockSites, std::min(count - block * kBlockSites, kBlockSites), samples);
  };
  // Short tasks keep all threads busy to the end.
  return sort_samples({"surfels", divide_up(count, kBlockSites), 8 * kBlockSites, read, false},
                      workspace);
}

}  // namespace

std::unique_ptr<Shape> shape_of_points(const SourceSet& sources, const Grid& grid,
                                       const std::optional<Box>& crop, const PointPalette& palette,
                                       bool has_surface, Workspace& workspace) {
  auto sites =
      std::make_unique<VoxelList>(find_sites(sources, grid, crop, palette, workspace), grid.box());
  if (!has_surface) return sites;
  return std::make_unique<SurfelList>(find_surfels(*sites, grid, workspace), grid.box());
}

}  // namespace octavo
