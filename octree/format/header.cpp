#include "octree/format/header.h"

#include <xxhash.h>

#include <cstddef>

#include "octree/base/io/file.h"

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
  bulk_start = {};
  bulk_end = resolution;
}

u32 Header::channel_mask() const {
  u32 mask = 0;
  for (const Channel& channel : channels()) mask |= 1U << channel.number;
  return mask;
}

void Header::add_channels(u32 mask) {
  for_each_bit(mask & ~channel_mask(),
               [&](u32 number) { table.at(channel_count++) = Channel::of(number); });
}

u32 Header::default_color() const {
  for (const Channel& channel : channels()) {
    if (channel.number == CHANNEL_COLOR) return channel.default_value;
  }
  return DEFAULT_COLOR;
}

void Header::set_default_color(u32 color) {
  for (Channel& channel : std::span(table).first(channel_count)) {
    if (channel.number == CHANNEL_COLOR) channel.default_value = color;
  }
}

void Header::set_metadata(std::string_view json) {
  metadata_bytes = json.size();
  metadata_checksum = XXH3_64bits(json.data(), json.size());
}

u32 Header::records() const {
  if (version < 2 || channel_count == 0) return channel_count;
  return has(CHANNEL_SURFACE) ? RECORDS_WITH_CONTOURS : RECORDS_PLAIN;
}

Box Header::bulk() const {
  const auto corner = [&](const std::array<u32, 3>& at) {
    return grid().to_world({at[0], at[1], at[2]});
  };
  return {corner(bulk_start), corner(bulk_end)};
}

void Header::set_bulk(const Box& box) {
  const Grid own = grid();
  const auto voxel_of = [&](const glm::dvec3& point) {
    return glm::uvec3(glm::min(glm::ivec3(own.to_voxels(point)), own.resolution - 1));
  };
  const glm::uvec3 start = voxel_of(box.low);
  const glm::uvec3 end = voxel_of(box.high) + 1U;
  bulk_start = {start.x, start.y, start.z};
  bulk_end = {end.x, end.y, end.z};
}

u64 Header::file_bytes() const { return directory_position + page_count * sizeof(PageEntry); }

u64 Header::expected_checksum() const {
  const u64 first = XXH3_64bits(this, offsetof(Header, checksum));
  const auto rest = object_bytes(*this).first(stored_bytes()).subspan(offsetof(Header, bulk_start));
  return rest.empty() ? first : XXH3_64bits_withSeed(rest.data(), rest.size(), first);
}

u64 PageEntry::expected_checksum(u64 page, std::span<const u8> stored) const {
  const u64 seed = XXH3_64bits_withSeed(this, offsetof(PageEntry, checksum), page);
  return XXH3_64bits_withSeed(stored.data(), stored.size(), seed);
}

}  // namespace octavo
