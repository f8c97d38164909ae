// The file around the address space of kernels/shared/layout.h. docs/format.md is its
// specification.
//
//   | Header | stored pages, in any order | a PageEntry for each page, in address order |
#pragma once

#include <array>
#include <span>

#include "kernels/shared/layout.h"
#include "octree/format/grid.h"

namespace octavo {

constexpr std::array<u8, 8> kMagic = {0x89, 'O', 'C', 'T', 'A', 'V', 'O', '\n'};
/// The newest. A file that needs nothing of it is written as version 1.
constexpr u32 kFormatVersion = 2;
/// 4 TiB. A link's top bit is the renderer's.
constexpr u64 kMaxPageCount = u64{1} << (LINK_BITS - 1 - PAGE_SHIFT);

struct Header {
  std::array<u8, 8> magic = kMagic;
  u32 version = 1;
  u32 channels = 0;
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
  // From version 2: the voxels that hold the model without its strays.
  std::array<u32, 3> bulk_start{};
  std::array<u32, 3> bulk_end{};

  [[nodiscard]] Grid grid() const;
  void set_grid(const Grid& grid);
  /// What the default camera and light are fitted to, in the input's units.
  [[nodiscard]] Box bulk() const;
  /// After set_grid().
  void set_bulk(const Box& box);
  /// How much of this is in the file.
  [[nodiscard]] size_t stored_bytes() const {
    return version < 2 ? offsetof(Header, bulk_start) : sizeof(Header);
  }
  [[nodiscard]] u64 address_space_bytes() const { return page_count * PAGE_BYTES; }
  [[nodiscard]] u64 file_bytes() const;
  [[nodiscard]] u64 expected_checksum() const;
};
static_assert(offsetof(Header, bulk_start) == 128 && sizeof(Header) == 152);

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
