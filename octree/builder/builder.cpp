#include "octree/builder/builder.h"

#include <algorithm>
#include <utility>

#include "octree/base/error.h"
#include "octree/base/io/machine.h"
#include "octree/base/io/parallel.h"
#include "octree/base/text/json.h"
#include "octree/builder/encode/octree_writer.h"
#include "octree/builder/estimate.h"
#include "octree/builder/grid_choice.h"
#include "octree/builder/points/cloud.h"
#include "octree/builder/points/voxel_sample.h"
#include "octree/builder/triangles/job_queue.h"

namespace octavo {
namespace {

bool has_points_on_surface(const SourceSet& sources, const PointStatistics& cloud) {
  return cloud.wants_normals && !sources.voxel_size();
}

// A bit for each. The writer adds those that only some cells turn out to need.
u32 channels_for(Attributes attributes, const SourceSet& sources, const MeshStatistics& mesh,
                 const PointStatistics& cloud, const Surfaces& surfaces) {
  if (attributes == Attributes::kNone) return 0;
  u32 channels = 1U << CHANNEL_COLOR | (surfaces.emission_scale() > 0 ? 1U << CHANNEL_EMISSION : 0);
  if (attributes == Attributes::kColor) return channels;
  if (!mesh.bounds.is_empty() || cloud.wants_normals) channels |= 1U << CHANNEL_NORMAL;
  if (mesh.triangle_count > 0 || has_points_on_surface(sources, cloud) ||
      std::ranges::any_of(sources.shapes(), &Shape::has_surface))
    channels |= 1U << CHANNEL_SURFACE;
  return channels;
}

// Cells that have it store no colour.
u32 default_color(const SourceSet& sources, const MeshStatistics& mesh) {
  const auto first = std::find(mesh.is_material_used.begin(), mesh.is_material_used.end(), true);
  if (first == mesh.is_material_used.end()) return DEFAULT_COLOR;
  return sources.materials()[static_cast<size_t>(first - mesh.is_material_used.begin())].color;
}

// Jobs are voxelised and pages compressed in parallel. Packing and writing go in tree order, which
// makes the bytes the same on any number of threads.
void write_tree(JobQueue& jobs, const Surfaces& surfaces, Workspace& workspace, const File& file,
                const Json& metadata, Header& header) {
  const Grid grid = header.grid();
  const Encoding encoding(header);
  struct Slot {
    Job job;
    BrickRun bricks;
    std::vector<FilledPage> filled;
    std::vector<StoredPage> stored;
  };
  std::vector<Slot> slots(pipeline_slot_count());
  std::vector<std::unique_ptr<Voxeliser>> voxelisers(thread_count());
  PagePacker packer(grid.root().level, encoding);
  OctreeWriter writer(file, json_text(metadata, -1), workspace.scratch);

  const auto voxelise = [&](size_t slot) {
    auto& voxeliser = voxelisers[thread_index()];
    if (!voxeliser) voxeliser = std::make_unique<Voxeliser>(grid, surfaces, encoding);
    slots[slot].bricks = voxeliser->run(slots[slot].job);
    slots[slot].job.parts.clear();  // their scratch space is free for others
  };
  const auto pack = [&](size_t slot) {
    const BrickRun bricks = std::exchange(slots[slot].bricks, {});
    packer.add(bricks, slots[slot].filled);
    header.voxel_count += bricks.voxel_count;
    workspace.reporter.advance(bricks.voxel_count);
  };
  const auto compress = [&](size_t slot) {
    for (FilledPage& page : std::exchange(slots[slot].filled, {})) {
      slots[slot].stored.emplace_back(std::exchange(page, {}), encoding.records);
    }
  };
  const auto write = [&](size_t slot) {
    for (const StoredPage& page : std::exchange(slots[slot].stored, {})) writer.add(page);
  };
  run_pipeline([&](size_t slot) { return jobs.next(slots[slot].job); },
               {{Stage::kParallel, voxelise},
                {Stage::kInOrder, pack},
                {Stage::kParallel, compress},
                {Stage::kInOrder, write}});
  header.root = packer.finish(slots[0].filled);
  compress(0);
  write(0);
  writer.finish(header);
}

}  // namespace

Header build_octree(const SourceSet& sources, const BuildOptions& options, Workspace& workspace,
                    const File& file, const Path& directory) {
  Header header;
  with_threads(workspace.plan.threads, [&] {
    const MeshStatistics mesh(sources, options.bounds, workspace.reporter);
    PointStatistics cloud(sources, options.bounds, workspace.reporter);
    const GridChoice choice(sources, mesh, cloud, options, workspace.reporter);
    const Grid& grid = choice.grid;
    const Surfaces surfaces(sources.materials(), mesh.is_material_used, workspace.plan,
                            workspace.scratch, workspace.reporter);
    header.set_grid(grid);
    if (choice.bulk) header.set_bulk(*choice.bulk);
    header.up_axis = choice.up_axis;
    header.add_channels(channels_for(options.attributes, sources, mesh, cloud, surfaces));
    header.set_default_color(default_color(sources, mesh));
    header.emission_scale = surfaces.emission_scale();

    std::vector<const Shape*> shapes = sources.shapes();
    std::unique_ptr<Shape> from_points;
    if (cloud.count > 0) {
      expect_scratch_space(cloud.count * sizeof(VoxelSample), workspace.scratch);
      Reporter silent;
      const PointPalette palette(cloud, header.up_axis,
                                 header.has(CHANNEL_COLOR) ? workspace.reporter : silent);
      from_points = shape_of_points(
          sources, grid, options.bounds, palette,
          header.has(CHANNEL_SURFACE) && has_points_on_surface(sources, cloud), workspace);
      shapes.push_back(from_points.get());
    }
    const Estimate estimate(sources, shapes, mesh, grid, surfaces, Encoding(header));
    estimate.expect_disk_space(directory, workspace.scratch);
    release_free_memory();

    JobQueue jobs(sources, shapes, grid, options.bounds, workspace.plan.bucket_triangles,
                  workspace.scratch, workspace.reporter);
    release_free_memory();
    workspace.reporter.begin_phase("voxelising", estimate.voxel_count(), "voxels");
    write_tree(jobs, surfaces, workspace, file,
               {{"triangles", mesh.triangle_count}, {"points", cloud.count}}, header);
    if (header.voxel_count > 0) return;
    if (options.bounds) {
      throw Error("no voxels: nothing lies inside --bounds {}; the geometry spans {}",
                  describe(*options.bounds), describe(choice.bounds));
    }
    throw Error("no voxels: the materials' alpha masks cut away every surface");
  });
  return header;
}

}  // namespace octavo
