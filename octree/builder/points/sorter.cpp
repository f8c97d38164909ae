#include "octree/builder/points/sorter.h"

#include <fmt/format.h>

#include <numeric>
#include <utility>

#include "octree/base/io/parallel.h"
#include "octree/builder/points/merger.h"

namespace octavo {
namespace {

constexpr u64 kMostRunSamples = u64{1} << 20;
constexpr u64 kSliceSamples = u64{1} << 15;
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

struct Buffers {
  std::vector<VoxelSample> samples;
  std::vector<VoxelSample> spare;
  std::unique_ptr<SampleMerger> merger;
};

std::vector<SampleRun> make_runs(const SampleStream& stream, Workspace& workspace) {
  const u64 run_samples = std::min(
      workspace.plan.cap_bytes / 3 / thread_count() / (2 * sizeof(VoxelSample)), kMostRunSamples);
  const size_t task_blocks = std::max<size_t>(run_samples / stream.block_samples, 1);
  const size_t task_count = divide_up(stream.block_count, task_blocks);
  struct Slot {
    size_t task = 0;
    std::vector<SampleRun> runs;
  };
  std::vector<Slot> slots(pipeline_slot_count());
  std::vector<Buffers> buffers(thread_count());
  const auto sort = [&](size_t slot) {
    Buffers& own = buffers[thread_index()];
    own.samples.reserve(std::min(task_blocks + 1, stream.block_count) * stream.block_samples);
    own.spare.reserve(own.samples.capacity());
    const size_t first = slots[slot].task * task_blocks;
    const size_t end = std::min(first + task_blocks, stream.block_count);
    for (size_t block = first; block < end; ++block) {
      stream.read(block, own.samples);
      if (block + 1 < end && own.samples.size() < run_samples) continue;
      sort_by_brick(own.samples, own.spare);
      slots[slot].runs.emplace_back(workspace.scratch).append(own.samples);
      own.samples.clear();
    }
  };
  std::vector<SampleRun> runs;
  const auto collect = [&](size_t slot) {
    for (SampleRun& run : std::exchange(slots[slot].runs, {})) runs.push_back(std::move(run));
    workspace.reporter.advance(1);
  };
  size_t next = 0;
  workspace.reporter.begin_phase(fmt::format("sorting {}", stream.name), task_count, "runs");
  run_pipeline([&](size_t slot) { return (slots[slot].task = next++) < task_count; },
               {{Stage::kParallel, sort}, {Stage::kInOrder, collect}});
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
      if (own.merger && end_brick == first_brick + 1) {
        own.merger->add({from(first_brick), from(end_brick)}, voxels);
      } else {
        own.samples.insert(own.samples.end(), from(first_brick), from(end_brick));
      }
    }
  }
  sort_by_brick(own.samples, own.spare);
  if (!own.merger) return std::swap(voxels, own.samples);
  own.merger->add(own.samples, voxels);
  own.merger->flush(voxels);
}

}  // namespace

SampleRun sort_samples(const SampleStream& stream, Workspace& workspace) {
  const std::vector<SampleRun> runs = make_runs(stream, workspace);
  const std::vector<u64> cuts = cut_slices(runs);
  struct Slot {
    size_t slice = 0;
    std::vector<VoxelSample> voxels;
  };
  std::vector<Slot> slots(pipeline_slot_count());
  std::vector<Buffers> buffers(thread_count());
  SampleRun all(workspace.scratch);
  size_t next = 0;
  const auto merge = [&](size_t slot) {
    Buffers& own = buffers[thread_index()];
    if (stream.merges_voxels && !own.merger) own.merger = std::make_unique<SampleMerger>();
    auto& [slice, voxels] = slots[slot];
    voxels.clear();
    merge_slice(runs, cuts[slice], cuts[slice + 1], own, voxels);
  };
  const auto append = [&](size_t slot) {
    all.append(slots[slot].voxels);
    workspace.reporter.advance(1);
  };
  workspace.reporter.begin_phase(fmt::format("merging {}", stream.name), cuts.size() - 1, "slices");
  run_pipeline([&](size_t slot) { return (slots[slot].slice = next++) + 1 < cuts.size(); },
               {{Stage::kParallel, merge}, {Stage::kInOrder, append}});
  return all;
}

}  // namespace octavo
