#include "octree/builder/builder.h"

#include <utility>

#include "octree/base/error.h"
#include "octree/base/io/machine.h"
#include "octree/base/io/parallel.h"
#include "octree/builder/encode/octree_writer.h"
#include "octree/builder/estimate.h"
#include "octree/builder/grid_choice.h"
#include "octree/builder/points/sorter.h"
#include "octree/builder/triangles/job_queue.h"

namespace octavo {
namespace {

// Emission is the third channel, so it brings normals with it.
u32 channel_count(Attributes attributes, const Surfaces& surfaces, bool has_normals) {
  if (attributes == Attributes::kNone) return 0;
  if (surfaces.emission_scale() > 0) return MAX_CHANNELS;
  return attributes == Attributes::kColor || !has_normals ? 1 : 2;
}

// Jobs are voxelised and pages compressed in parallel. Packing and writing go in tree order, which
// makes the bytes the same on any number of threads.
void write_tree(JobQueue& jobs, const Surfaces& surfaces, Workspace& workspace, const File& file,
                Header& header) {
  const Grid grid = header.grid();
  struct Slot {
    Job job;
    BrickRun bricks;
    std::vector<FilledPage> filled;
    std::vector<StoredPage> stored;
  };
  std::vector<Slot> slots(pipeline_slot_count());
  std::vector<std::unique_ptr<Voxeliser>> voxelisers(thread_count());
  PagePacker packer(grid.root().level, header.channels);
  OctreeWriter writer(file, header, workspace.scratch);

  const auto voxelise = [&](size_t slot) {
    auto& voxeliser = voxelisers[thread_index()];
    if (!voxeliser) voxeliser = std::make_unique<Voxeliser>(grid, surfaces, header.channels);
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
      slots[slot].stored.emplace_back(std::exchange(page, {}), header.channels);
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
    header.channels =
        channel_count(options.attributes, surfaces, !mesh.bounds.is_empty() || cloud.wants_normals);
    header.emission_scale = surfaces.emission_scale();

    std::vector<const Shape*> shapes = sources.shapes();
    std::unique_ptr<VoxelList> from_points;
    if (cloud.count > 0) {
      expect_scratch_space(cloud.count * sizeof(VoxelSample), workspace.scratch);
      Reporter silent;
      const PointPalette palette(cloud, header.up_axis,
                                 header.channels > 0 ? workspace.reporter : silent);
      from_points = sort_points(sources, grid, options.bounds, palette,
                                header.channels > CHANNEL_NORMAL, workspace);
      shapes.push_back(from_points.get());
    }
    const Estimate estimate(sources, shapes, mesh, grid, surfaces, header.channels);
    estimate.expect_disk_space(directory, workspace.scratch);
    release_free_memory();

    JobQueue jobs(sources, shapes, grid, options.bounds, workspace.plan.bucket_triangles,
                  workspace.scratch, workspace.reporter);
    release_free_memory();
    workspace.reporter.begin_phase("voxelising", estimate.voxel_count(), "voxels");
    write_tree(jobs, surfaces, workspace, file, header);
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
