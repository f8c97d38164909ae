#include "octree/builder/points/voxel_list.h"

#include <atomic>

#include "octree/base/units.h"
#include "octree/builder/encode/brick.h"

namespace octavo {
namespace {

std::atomic<u64> lists_made = 0;

u64 end_key(const Cube& cube) { return tree_key(cube.corner) + (u64{1} << key_bits(cube.level)); }

}  // namespace

void SampleRun::append(const std::vector<VoxelSample>& more) {
  for (u64 at = keys.size() * kStep - size(); at < more.size(); at += kStep)
    keys.push_back(more[at].key);
  if (!more.empty()) last_key = more.back().key;
  samples.append(more);
}

VoxelList::VoxelList(SampleRun voxels, const Box& bounds)
    : voxels_(std::move(voxels)), bounds_(bounds), serial_(++lists_made) {}

std::span<const VoxelSample> VoxelList::read_step(size_t step) const {
  if (step == voxels_.keys.size()) return {};
  struct Cached {
    std::pair<u64, size_t> list_and_step;
    std::array<VoxelSample, SampleRun::kStep> samples;
  };
  thread_local std::array<Cached, 8> cache{};
  Cached& cached = cache[step % cache.size()];
  const u64 first = step * SampleRun::kStep;
  const auto samples =
      std::span(cached.samples).first(std::min(SampleRun::kStep, voxels_.size() - first));
  if (cached.list_and_step != std::pair(serial_, step)) {
    cached.list_and_step = {};
    voxels_.samples.read(first * sizeof(VoxelSample), writable_bytes_of(samples));
    cached.list_and_step = {serial_, step};
  }
  return samples;
}

VoxelList::Found VoxelList::find(u64 key) const {
  const std::vector<u64>& keys = voxels_.keys;
  const auto after =
      static_cast<size_t>(std::lower_bound(keys.begin(), keys.end(), key) - keys.begin());
  if (after > 0) {
    const std::span<const VoxelSample> samples = read_step(after - 1);
    const auto found =
        std::partition_point(samples.begin(), samples.end(),
                             [&](const VoxelSample& sample) { return sample.key < key; });
    if (found != samples.end())
      return {(after - 1) * SampleRun::kStep + static_cast<u64>(found - samples.begin()),
              {found, samples.end()}};
  }
  return {std::min(after * SampleRun::kStep, voxels_.size()), read_step(after)};
}

u64 VoxelList::children(const Grid& /*grid*/, const Cube& cube) const {
  const u32 shift = key_bits(cube.level - 1);
  u64 mask = 0;
  for (u64 key = tree_key(cube.corner);;) {
    const std::span<const VoxelSample> rest = find(key).rest;
    if (rest.empty() || rest[0].key >= end_key(cube)) return mask;
    mask |= u64{1} << (rest[0].key >> shift & 63);
    key = ((rest[0].key >> shift) + 1) << shift;
  }
}

u64 VoxelList::voxel_bound(const Grid& /*grid*/, const Cube& cube) const {
  return find(end_key(cube)).index - find(tree_key(cube.corner)).index;
}

void VoxelList::read(const Cube& cube, std::vector<VoxelSample>& samples) const {
  samples.clear();
  const u64 end = end_key(cube);
  for (Found found = find(tree_key(cube.corner)); !found.rest.empty();) {
    const auto last =
        std::partition_point(found.rest.begin(), found.rest.end(),
                             [&](const VoxelSample& sample) { return sample.key < end; });
    samples.insert(samples.end(), found.rest.begin(), last);
    if (last != found.rest.end()) return;
    found.index += found.rest.size();
    found.rest = read_step(divide_up(found.index, SampleRun::kStep));
  }
}

void VoxelList::fill(const Grid& /*grid*/, const Cube& cube, Brick& brick) const {
  thread_local std::vector<VoxelSample> voxels;
  read(cube, voxels);
  for (const VoxelSample& voxel : voxels) {
    brick.add(voxel.index_in_brick(),
              {Srgb::tables().to_linear(voxel.color) + Float4{0, 0, 0, 1},
               voxel.normal == 0 ? Float4{} : unpack_normal(voxel.normal) / 127},
              (voxel.color & VoxelSample::kIsExact) != 0);
  }
}

}  // namespace octavo
