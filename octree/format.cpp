#include "octree/format.h"

#include <xxhash.h>

#include <cstddef>

namespace octavo {

Grid Header::grid() const {
  return {glm::dvec3(origin[0], origin[1], origin[2]), voxel_size,
          glm::ivec3(resolution[0], resolution[1], resolution[2])};
}

void Header::set_grid(const Grid& grid) {
  const glm::uvec3 voxels = grid.resolution;
  origin = {grid.origin.x, grid.origin.y, grid.origin.z};
  voxel_size = grid.voxel_size;
  resolution = {voxels.x, voxels.y, voxels.z};
}

u64 Header::file_bytes() const { return directory_position + page_count * sizeof(PageEntry); }

u64 Header::expected_checksum() const { return XXH3_64bits(this, offsetof(Header, checksum)); }

u64 PageEntry::expected_checksum(u64 page, std::span<const u8> stored) const {
  const u64 seed = XXH3_64bits_withSeed(this, offsetof(PageEntry, checksum), page);
  return XXH3_64bits_withSeed(stored.data(), stored.size(), seed);
}

}  // namespace octavo
