#include "octree/builder/points/surfel_finder.h"

#include <numeric>

#include "octree/builder/encode/brick.h"
#include "octree/builder/triangles/raster.h"

namespace octavo {
namespace {

// The voxels of the grid that a box touches, where the box is measured from `origin`.
CellBox voxels_of(const Bounds& box, const glm::ivec3& origin, const Grid& grid) {
  // Truncation rounds down only above 0.
  const auto whole = [&](Float4 point) {
    const Int4 raised = __builtin_convertvector(point + 256, Int4);
    return origin + glm::ivec3(raised[0], raised[1], raised[2]) - 256;
  };
  return {glm::max(whole(box.low), 0), glm::min(whole(box.high), grid.resolution - 1)};
}

template <typename Visit>
void for_each_brick(const CellBox& voxels, const Visit& visit) {
  const glm::ivec3 first = voxels.low & -Brick::kSize;
  for (int z = first.z; z <= voxels.high.z; z += Brick::kSize) {
    for (int y = first.y; y <= voxels.high.y; y += Brick::kSize) {
      for (int x = first.x; x <= voxels.high.x; x += Brick::kSize) visit(glm::ivec3(x, y, z));
    }
  }
}

}  // namespace

const SurfelFinder::CachedBrick& SurfelFinder::brick_at(const glm::ivec3& corner) {
  CachedBrick& brick = bricks_[child_bit(corner / Brick::kSize & 3)];
  if (brick.corner == corner) return brick;
  sites_.read({corner, 1}, loaded_);
  brick.corner = corner;
  brick.leaves = 0;
  brick.leaf_starts = {};
  brick.positions.clear();
  if (loaded_.empty()) return brick;
  for (const VoxelSample& site : loaded_) {
    brick.leaves |= u64{1} << (site.index_in_brick() / 64);
    ++brick.leaf_starts[site.index_in_brick() / 64 + 1];
    brick.positions.push_back(site.position());
  }
  std::partial_sum(brick.leaf_starts.begin(), brick.leaf_starts.end(), brick.leaf_starts.begin());
  return brick;
}

void SurfelFinder::gather(const glm::ivec3& origin, const Bounds& box, float reach) {
  // Rounding can put a site on the far face of its voxel.
  const Bounds wide{box.low - (reach + 0.01F), box.high + reach};
  const CellBox voxels = voxels_of(wide, origin, grid_);
  size_t count = 0;
  for_each_brick(voxels, [&](const glm::ivec3& corner) {
    const CachedBrick& brick = brick_at(corner);
    if (candidates_[0].size() < count + brick.positions.size() + 4) {
      for (std::vector<float>& axis : candidates_) axis.resize(count + brick.positions.size() + 4);
    }
    const Float4 shift = to_float4(corner - origin);
    for_each_bit(brick.leaves & voxels.within({corner, 1}).shifted(2).mask(), [&](u32 leaf) {
      for (size_t at = brick.leaf_starts[leaf]; at < brick.leaf_starts[leaf + 1]; ++at) {
        const Float4 position = brick.positions[at] + shift;
        const Int4 is_inside = (position >= wide.low) & (position <= wide.high);
        for (size_t axis = 0; axis < 3; ++axis) candidates_[axis][count] = position[axis];
        count += static_cast<size_t>(is_inside[0] & is_inside[1] & is_inside[2] & 1);
      }
    });
  });
  for (; count % 4 != 0; ++count) candidates_[0][count] = 1e6F;
  candidate_count_ = count;
  offsets_.resize(std::max(offsets_.size(), count + 1));
}

void SurfelFinder::add_copies(const glm::ivec3& origin, VoxelSample sample, const Surfel& surfel,
                              std::vector<VoxelSample>& surfels) const {
  surfel.store(sample);
  const Surfel stored(sample);
  surfels.emplace_back(sample).color |= VoxelSample::kIsAtSite;
  if (surfel.kind > Surfel::kWire) return;
  for_each_brick(voxels_of(stored.bounds(), origin, grid_), [&](const glm::ivec3& corner) {
    if (corner == origin) return;
    VoxelSample& copy = surfels.emplace_back(sample);
    copy.key = tree_key(corner);
    copy.set_position(stored.position + to_float4(origin - corner));
  });
}

void SurfelFinder::find_in_leaf(std::span<const VoxelSample> sites,
                                std::vector<VoxelSample>& surfels) {
  const glm::ivec3 origin = brick_corner(sites[0].brick());
  fits_.clear();
  for (const VoxelSample& site : sites) fits_.emplace_back(site);
  u64 pending = ~u64{0} >> (64 - sites.size());
  for (const float radius : SurfelFit::kRadii) {
    if (pending == 0) break;
    Bounds box;
    for_each_bit(pending, [&](u32 at) { box.add({fits_[at].site(), fits_[at].site()}); });
    gather(origin, box, radius);
    for_each_bit(pending, [&](u32 at) {
      const Float4 site = fits_[at].site();
      size_t count = 0;
      for (size_t first = 0; first < candidate_count_; first += 4) {
        std::array<Float4, 3> steps;
        for (size_t axis = 0; axis < 3; ++axis) {
          std::memcpy(&steps[axis], &candidates_[axis][first], sizeof(Float4));
          steps[axis] -= site[axis];
        }
        const auto& [x, y, z] = steps;
        const Float4 squared = x * x + y * y + z * z;
        const Int4 is_near = (squared <= radius * radius) & (squared > 0);
        if (std::bit_cast<std::array<u64, 2>>(is_near) == std::array<u64, 2>{}) continue;
#pragma GCC unroll 4
        for (size_t lane = 0; lane < 4; ++lane) {
          offsets_[count] = Float4{x[lane], y[lane], z[lane], 0};
          count += static_cast<size_t>(is_near[lane] & 1);
        }
      }
      if (fits_[at].look(std::span(offsets_).first(count), radius)) pending ^= u64{1} << at;
    });
  }
  for (size_t at = 0; at < sites.size(); ++at)
    add_copies(origin, sites[at], fits_[at].surfel(), surfels);
}

void SurfelFinder::find(u64 first, u64 count, std::vector<VoxelSample>& surfels) {
  sites_.samples().samples.read_items(first * sizeof(VoxelSample), count, block_);
  for (auto start = block_.begin(); start != block_.end();) {
    const auto end = std::find_if(start, block_.end(), [&](const VoxelSample& site) {
      return site.key >> key_bits(0) != start->key >> key_bits(0);
    });
    find_in_leaf({start, end}, surfels);
    start = end;
  }
}

}  // namespace octavo
