// The file around the address space of kernels/shared/layout.h. docs/format.md is its
// specification.
//
//   | Header | metadata | stored pages, in any order | a PageEntry for each page, in address order
//   |
#pragma once

#include <array>
#include <span>

#include "octree/format/channels.h"
#include "octree/format/grid.h"

namespace octavo {

constexpr std::array<u8, 8> kMagic = {0x89, 'O', 'C', 'T', 'A', 'V', 'O', '\n'};
constexpr u32 kFormatVersion = 2;
/// 4 TiB. A link's top bit is the renderer's.
constexpr u64 kMaxPageCount = u64{1} << (LINK_BITS - 1 - PAGE_SHIFT);
constexpr u64 kMaxMetadataBytes = u64{64} << 20;

struct Header {
  std::array<u8, 8> magic = kMagic;
  u32 version = kFormatVersion;
  u32 channel_count = 0;
  std::array<double, 3> origin{};
  double voxel_size = 0;
  std::array<u32, 3> resolution{};
  u32 up_axis = 1;
  Node root{};
  u64 voxel_count = 0;
  u64 page_count = 0;
  u64 directory_position = 0;
  u64 content_hash = 0;  // the sum of all pages' checksums
  float emission_scale = 0;
  u32 reserved = 0;
  u64 checksum = 0;
  // A file of version 1 ends its header here, and the reader fills in the rest.
  std::array<u32, 3> bulk_start{};  // the voxels that hold the model without its strays
  std::array<u32, 3> bulk_end{};
  u64 metadata_bytes = 0;
  u64 metadata_checksum = 0;
  ChannelTable table{};

  [[nodiscard]] std::span<const Channel> channels() const {
    return std::span(table).first(channel_count);
  }
  /// A bit for each.
  [[nodiscard]] u32 channel_mask() const;
  [[nodiscard]] bool has(u32 channel) const { return has_channel(channel_mask(), channel); }
  /// Those that it has already stay as they are.
  void add_channels(u32 mask);
  [[nodiscard]] u32 default_color() const;
  void set_default_color(u32 color);
  void set_metadata(std::string_view json);
  /// Of kernels/shared/attributes.h.
  [[nodiscard]] u32 records() const;

  [[nodiscard]] Grid grid() const;
  /// The bulk is then all of it.
  void set_grid(const Grid& grid);
  /// What the default camera and light are fitted to, in the input's units.
  [[nodiscard]] Box bulk() const;
  /// After set_grid().
  void set_bulk(const Box& box);
  /// How much of this is in the file.
  [[nodiscard]] size_t stored_bytes() const {
    return version < 2 ? offsetof(Header, bulk_start) : sizeof(Header);
  }
  [[nodiscard]] u64 first_page_position() const { return stored_bytes() + metadata_bytes; }
  [[nodiscard]] u64 address_space_bytes() const { return page_count * PAGE_BYTES; }
  [[nodiscard]] u64 file_bytes() const;
  [[nodiscard]] u64 expected_checksum() const;
};
static_assert(offsetof(Header, bulk_start) == 128 && sizeof(Header) == 256);

struct PageEntry {
  u64 position = 0;
  u32 stored_bytes = 0;
  std::uint16_t cell_count = 0;
  std::uint16_t level = 0;
  u64 checksum = 0;

  /// Covers the other fields and the page's number too, so the directory needs no checksum.
  [[nodiscard]] u64 expected_checksum(u64 page, std::span<const u8> stored) const;
};
static_assert(sizeof(PageEntry) == 24);

}  // namespace octavo
