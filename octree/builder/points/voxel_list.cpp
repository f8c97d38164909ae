#include "octree/builder/points/voxel_list.h"

#include <atomic>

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

VoxelList::VoxelList(SampleRun voxels, u64 bare_count, const Box& bounds)
    : voxels_(std::move(voxels)),
      borrows_normals_(bare_count < voxels_.size() / 10),
      bounds_(bounds),
      serial_(++lists_made) {}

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
      static_cast<size_t>(std::upper_bound(keys.begin(), keys.end(), key) - keys.begin());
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

u32 VoxelList::normal_beside(const Grid& grid, const glm::ivec3& voxel) const {
  for (int face = 0; face < 6; ++face) {
    glm::ivec3 beside = voxel;
    const int along = beside[face / 2] += face % 2 * 2 - 1;
    if (along < 0 || along == grid.resolution[face / 2]) continue;
    const std::span<const VoxelSample> rest = find(tree_key(beside)).rest;
    if (!rest.empty() && rest[0].key == tree_key(beside) && rest[0].normal != NO_NORMAL)
      return rest[0].normal;
  }
  return NO_NORMAL;
}

void VoxelList::fill(const Grid& grid, const Cube& cube, Brick& brick) const {
  const Srgb& srgb = Srgb::tables();
  const auto add = [&](const VoxelSample& voxel) {
    brick.add(voxel.index_in_brick(),
              {srgb.to_linear(voxel.color) + Float4{0, 0, 0, 1}, unpack_normal(voxel.normal) / 127},
              (voxel.color & VoxelSample::kIsExact) != 0);
  };
  std::vector<VoxelSample> bare;  // for later, since another search would replace `rest`
  const u64 end = end_key(cube);
  for (auto rest = find(tree_key(cube.corner)).rest;
       !rest.empty() && rest[0].key<end; rest = rest.size()> 1 ? rest.subspan(1)
                                                               : find(rest[0].key + 1).rest) {
    const VoxelSample& voxel = rest[0];
    const bool borrows =
        borrows_normals_ && voxel.normal == NO_NORMAL && (voxel.color & VoxelSample::kIsExact) == 0;
    borrows ? bare.push_back(voxel) : add(voxel);
  }
  for (VoxelSample& voxel : bare) {
    const Float4 inside = Brick::coordinates_of(voxel.index_in_brick());
    voxel.normal = normal_beside(grid, cube.corner + glm::ivec3(inside[0], inside[1], inside[2]));
    add(voxel);
  }
}

}  // namespace octavo
