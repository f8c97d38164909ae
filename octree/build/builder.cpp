#include "octree/build/builder.h"

#include <utility>

#include "octree/build/estimate.h"
#include "octree/build/job_queue.h"
#include "octree/build/octree_writer.h"
#include "octree/build/points/sorter.h"
#include "octree/build/points/spacing.h"
#include "octree/error.h"
#include "octree/io/machine.h"
#include "octree/io/parallel.h"

namespace octavo {
namespace {

// Emission is the third channel, so it brings normals with it.
u32 channel_count(Attributes attributes, const Surfaces& surfaces, bool has_normals) {
  if (attributes == Attributes::kNone) return 0;
  if (surfaces.emission_scale() > 0) return MAX_CHANNELS;
  return attributes == Attributes::kColor || !has_normals ? 1 : 2;
}

std::string describe(const Box& box) {
  return fmt::format("{},{},{},{},{},{}", box.low.x, box.low.y, box.low.z, box.high.x, box.high.y,
                     box.high.z);
}

// Beside a mesh that is mere scenery, a cloud still decides the voxels' size, or it would be dust.
bool is_mostly_points(const SourceSet& sources, const Survey& survey, const Census& census) {
  constexpr u64 kLeastCloudPoints = 1000;
  return survey.bounds.is_empty() ||
         (sources.shapes().empty() &&
          census.count >= std::max(survey.triangle_count, kLeastCloudPoints));
}

Grid grid_for_points(const SourceSet& sources, const Census& census, const Box& bounds,
                     const BuildOptions& options, Reporter& reporter) {
  // A cloud of a few points still gets a picture in which they are apart.
  constexpr double kLeastResolution = 16;
  constexpr double kStrayRatio = 50;
  if (const auto side = sources.voxel_size())
    return fit_grid(
        options.bounds.value_or(Box{census.bounds.low - *side / 2, census.bounds.high + *side / 2}),
        1, side);
  const Box box = options.bounds.value_or(bounds);
  const double longest = largest(box.extent());
  const Box core = census.core();
  if (!options.bounds && largest(census.bounds.extent()) > kStrayRatio * largest(core.extent()) &&
      core.high != core.low)
    reporter.warn(fmt::format(
        "a few points lie far from the rest, nearly all of which are inside --bounds {}",
        describe(core)));
  if (options.resolution || options.voxel_size)
    return fit_grid(box, options.resolution.value_or(1), options.voxel_size);
  if (longest == 0) return fit_grid(box, 1, 1);
  const double side = closing_voxel_size(sources, census, reporter).value_or(longest);
  return fit_grid(
      box, static_cast<u32>(std::clamp<double>(longest / side, kLeastResolution, kMaxResolution)),
      {});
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
  OctreeWriter writer(file, workspace.scratch);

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

Workspace::Workspace(const MemoryPlan& memory_plan, const Path& temp_directory, Reporter& listener)
    : plan(memory_plan), scratch(temp_directory, plan.scratch_ram_bytes), reporter(listener) {
  if (!std::filesystem::is_directory(temp_directory)) {
    throw Error("cannot keep temporary files in {}: it is not a folder", temp_directory.string());
  }
}

Header build_octree(const SourceSet& sources, const BuildOptions& options, Workspace& workspace,
                    const File& file, const Path& directory) {
  Header header;
  with_threads(workspace.plan.threads, [&] {
    const Survey survey(sources, options.bounds, workspace.reporter);
    const Census census(sources, options.bounds, workspace.reporter);
    if (census.unusable_count > 0)
      workspace.reporter.warn(
          fmt::format("points left out, since they are not finite: {}", census.unusable_count));
    Box bounds = survey.bounds;
    bounds.add(census.bounds);
    if (bounds.is_empty()) throw Error("the input has no geometry");
    const Grid grid =
        is_mostly_points(sources, survey, census)
            ? grid_for_points(sources, census, bounds, options, workspace.reporter)
            : fit_grid(options.bounds.value_or(bounds),
                       options.resolution.value_or(kDefaultResolution), options.voxel_size);
    const Surfaces surfaces(sources.materials(), survey.is_material_used, workspace.plan,
                            workspace.scratch, workspace.reporter);
    header.set_grid(grid);
    header.up_axis = options.up_axis.value_or(sources.up_axis());
    header.channels = channel_count(options.attributes, surfaces,
                                    !survey.bounds.is_empty() || census.wants_normals);
    header.emission_scale = surfaces.emission_scale();

    std::vector<const Shape*> shapes = sources.shapes();
    std::unique_ptr<VoxelList> from_points;
    if (census.count > 0) {
      expect_scratch_space(census.count * sizeof(Speck), workspace.scratch);
      Reporter silent;
      const PointPalette palette(census, header.up_axis,
                                 header.channels > 0 ? workspace.reporter : silent);
      from_points =
          sort_points(sources, grid, palette, header.channels > CHANNEL_NORMAL, workspace);
      shapes.push_back(from_points.get());
    }
    const Estimate estimate(sources, shapes, survey, grid, surfaces, header.channels);
    estimate.expect_disk_space(directory, workspace.scratch);
    release_free_memory();

    JobQueue jobs(sources, shapes, grid, workspace.plan.bucket_triangles, workspace.scratch,
                  workspace.reporter);
    release_free_memory();
    workspace.reporter.begin_phase("voxelising", estimate.voxel_count(), "voxels");
    write_tree(jobs, surfaces, workspace, file, header);
    if (header.voxel_count > 0) return;
    if (options.bounds) {
      throw Error("no voxels: nothing lies inside --bounds {}; the geometry spans {}",
                  describe(*options.bounds), describe(bounds));
    }
    throw Error("no voxels: the materials' alpha masks cut away every surface");
  });
  return header;
}

}  // namespace octavo
