#include "octree/builder/points/sorter.h"

#include <numeric>

#include "octree/base/io/parallel.h"
#include "octree/builder/points/merger.h"
#include "octree/builder/triangles/grid_fit.h"

namespace octavo {
namespace {

constexpr u64 kMostRunSamples = u64{1} << 20;
constexpr u64 kSliceSamples = u64{1} << 16;
constexpr u32 kDigitBits = 10;

// By digits, the least first, of the bits in which the bricks differ.
void sort_by_brick(std::vector<VoxelSample>& samples, std::vector<VoxelSample>& spare) {
  u64 differing = 0;
  for (const VoxelSample& sample : samples) differing |= sample.brick() ^ samples[0].brick();
  spare.resize(samples.size());
  while (differing != 0) {
    const u32 shift = lowest_bit(differing);
    differing &= ~u64{0} << (shift + kDigitBits);
    const auto digit = [shift](const VoxelSample& sample) {
      return sample.brick() >> shift & ((1U << kDigitBits) - 1);
    };
    std::array<u32, 1U << kDigitBits> places{};
    for (const VoxelSample& sample : samples) ++places[digit(sample)];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
    for (const VoxelSample& sample : samples) spare[places[digit(sample)]++] = sample;
    std::swap(samples, spare);
  }
}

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
    const glm::ivec3 fine = glm::min(glm::ivec3(at * 256.0), grid.resolution * 256 - 1);
    const u32 offset = pack_bytes(Int4{fine.x, fine.y, fine.z, 0} & 255) | VoxelSample::kIsOffset;
    samples.push_back(
        {tree_key(fine >> 8),
         palette.color_of(point) | (point.kind == Point::kExactColor ? VoxelSample::kIsExact : 0),
         point.normal != 0 ? point.normal : offset});
  }
}

struct Buffers {
  std::vector<Point> points;
  std::vector<VoxelSample> samples;
  std::vector<VoxelSample> spare;
  std::unique_ptr<SampleMerger> merger;
};

std::vector<SampleRun> make_runs(const SourceSet& sources, const Grid& grid,
                                 const std::optional<Box>& crop, const PointPalette& palette,
                                 Workspace& workspace) {
  const u64 run_samples = std::min(
      workspace.plan.cap_bytes / 2 / thread_count() / (2 * sizeof(VoxelSample)), kMostRunSamples);
  const size_t run_blocks = std::max<size_t>(run_samples / Source::kBlockPoints, 1);
  const size_t block_count = sources.point_block_count();
  std::vector<SampleRun> runs;
  while (runs.size() * run_blocks < block_count) runs.emplace_back(workspace.scratch);
  std::vector<Buffers> buffers(thread_count());
  std::vector<size_t> run_in_slot(pipeline_slot_count());
  size_t next = 0;
  const auto sort = [&](size_t slot) {
    Buffers& own = buffers[thread_index()];
    own.samples.clear();
    own.samples.reserve(std::min(run_blocks, block_count) * Source::kBlockPoints);
    const size_t first = run_in_slot[slot] * run_blocks;
    for (size_t block = first; block < std::min(first + run_blocks, block_count); ++block) {
      sources.read_points(block, own.points);
      place_points(own.points, grid, crop, palette, own.samples);
    }
    own.spare.reserve(own.samples.capacity());
    sort_by_brick(own.samples, own.spare);
    runs[run_in_slot[slot]].append(own.samples);
  };
  workspace.reporter.begin_phase("sorting points", runs.size(), "runs");
  run_pipeline([&](size_t slot) { return (run_in_slot[slot] = next++) < runs.size(); },
               {{Stage::kParallel, sort},
                {Stage::kInOrder, [&](size_t) { workspace.reporter.advance(1); }}});
  return runs;
}

// The first brick of each slice, and an end. A brick that is too full for a slice gets its own.
std::vector<u64> cut_slices(std::span<const SampleRun> runs) {
  std::vector<u64> bricks;
  for (const SampleRun& run : runs) {
    for (const u64 key : run.keys) bricks.push_back(key >> key_bits(1));
  }
  std::sort(bricks.begin(), bricks.end());
  constexpr size_t kKeysPerSlice = kSliceSamples / SampleRun::kStep;
  std::vector<u64> cuts = {0};
  for (size_t at = kKeysPerSlice; at < bricks.size() + kKeysPerSlice; at += kKeysPerSlice) {
    const u64 brick = at < bricks.size() ? bricks[at] : ~u64{0};
    if (brick > cuts.back()) cuts.push_back(brick);
    if (at + kKeysPerSlice / 2 < bricks.size() && bricks[at + kKeysPerSlice / 2] == brick &&
        cuts.back() == brick)
      cuts.push_back(brick + 1);
  }
  return cuts;
}

void merge_slice(std::span<const SampleRun> runs, u64 first_brick, u64 end_brick, Buffers& own,
                 std::vector<VoxelSample>& voxels) {
  own.samples.clear();
  for (const SampleRun& run : runs) {
    if (run.last_key >> key_bits(1) < first_brick) continue;
    const auto samples_before = [&](u64 brick) {
      const auto found = std::partition_point(run.keys.begin(), run.keys.end(),
                                              [&](u64 key) { return key >> key_bits(1) < brick; });
      return static_cast<u64>(found - run.keys.begin()) * SampleRun::kStep;
    };
    const u64 end = std::min(samples_before(end_brick), run.size());
    for (u64 at = std::max(samples_before(first_brick), SampleRun::kStep) - SampleRun::kStep;
         at < end; at += kSliceSamples) {
      run.samples.read_items(at * sizeof(VoxelSample), std::min(end - at, kSliceSamples),
                             own.spare);
      const auto from = [&](u64 brick) {
        return std::partition_point(
            own.spare.begin(), own.spare.end(),
            [&](const VoxelSample& sample) { return sample.brick() < brick; });
      };
      // One brick needs no sorting, so any number of points can stream through.
      if (end_brick == first_brick + 1) {
        own.merger->add({from(first_brick), from(end_brick)}, voxels);
      } else {
        own.samples.insert(own.samples.end(), from(first_brick), from(end_brick));
      }
    }
  }
  sort_by_brick(own.samples, own.spare);
  own.merger->add(own.samples, voxels);
  own.merger->flush(voxels);
}

}  // namespace

std::unique_ptr<VoxelList> sort_points(const SourceSet& sources, const Grid& grid,
                                       const std::optional<Box>& crop, const PointPalette& palette,
                                       bool wants_normals, Workspace& workspace) {
  const std::vector<SampleRun> runs = make_runs(sources, grid, crop, palette, workspace);
  const std::vector<u64> cuts = cut_slices(runs);
  struct Slot {
    size_t slice = 0;
    std::vector<VoxelSample> voxels;
  };
  std::vector<Slot> slots(pipeline_slot_count());
  std::vector<Buffers> buffers(thread_count());
  SampleRun all(workspace.scratch);
  u64 bare_count = 0;
  size_t next = 0;
  const auto merge = [&](size_t slot) {
    Buffers& own = buffers[thread_index()];
    if (!own.merger) own.merger = std::make_unique<SampleMerger>(wants_normals);
    auto& [slice, voxels] = slots[slot];
    voxels.clear();
    merge_slice(runs, cuts[slice], cuts[slice + 1], own, voxels);
  };
  const auto append = [&](size_t slot) {
    all.append(slots[slot].voxels);
    for (const VoxelSample& voxel : slots[slot].voxels)
      bare_count += u64{voxel.normal == NO_NORMAL};
    workspace.reporter.advance(1);
  };
  workspace.reporter.begin_phase("merging points", cuts.size() - 1, "slices");
  run_pipeline([&](size_t slot) { return (slots[slot].slice = next++) + 1 < cuts.size(); },
               {{Stage::kParallel, merge}, {Stage::kInOrder, append}});
  return std::make_unique<VoxelList>(std::move(all), bare_count, grid.box());
}

}  // namespace octavo
