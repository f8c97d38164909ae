// The node address space, as the builder writes it and the kernels read it. This header compiles
// as C++20 and as OpenCL C 1.2. docs/format.md specifies the same layout in prose.
//
// The space is an array of little-endian 8-byte words, cut into pages of 64 KiB. A cell of level L
// is a cube of 4^(L+1) voxels with a 64-bit mask over its 4x4x4 children, bit x + 4y + 16z. The
// children of a cell lie together in bit order, and a page holds cells of one level:
//
//   | cell 0, cell 1, ... | details | zeros | ..., record 1, record 0 |
//
// A leaf (level 0) is its mask alone. An inner cell is a Node. A cell's record and detail hold the
// attributes of its children, so at any level a cell can be drawn as a leaf, without the pages
// below.
#ifndef OCTAVO_KERNELS_LAYOUT_H
#define OCTAVO_KERNELS_LAYOUT_H

// NOLINTBEGIN(modernize-*): OpenCL C has no modern C++

#include "kernels/shared/types.h"

#ifndef __OPENCL_VERSION__
namespace octavo {
#endif

#define WORD_BYTES 8U
#define PAGE_SHIFT 13U  // words
#define PAGE_WORDS (1U << PAGE_SHIFT)
#define PAGE_BYTES 65536U
#define LINK_BITS 40U
#define MAX_ROOT_LEVEL 9U  // 1,048,576 voxels a side

OCTAVO_STRUCT(Node) {
  u64 mask;
  u64 link_and_slab;  // low LINK_BITS: the word index of the first child; above: the slab
};

OCTAVO_FUNCTION u64 node_link(Node node) {
  return node.link_and_slab & (((u64)1 << LINK_BITS) - 1);
}
OCTAVO_FUNCTION u32 node_slab(Node node) { return (u32)(node.link_and_slab >> LINK_BITS); }
OCTAVO_FUNCTION u32 page_of(u64 index) { return (u32)(index >> PAGE_SHIFT); }
OCTAVO_FUNCTION u32 word_in_page(u64 index) { return (u32)index & (PAGE_WORDS - 1); }
OCTAVO_FUNCTION u32 cell_words(u32 level) { return level == 0 ? 1 : 2; }
OCTAVO_FUNCTION u32 child_rank(u64 mask, u32 bit) {
  return count_bits(mask & (((u64)1 << bit) - 1));
}

// A slab is a pair of parallel planes that hold all of a node's voxels between them. With q
// measured from the node's centre in node sizes: low <= dot(normal, q) <= high. The normal is
// (x, y, SLAB_NORM - |x| - |y|). Four fields of SLAB_FIELD_BITS hold, from the lowest up:
// x + 32, y + 32, 2 * low + 32 and 2 * high + 31. No slab is 0, since |x| + |y| <= SLAB_NORM.
#define SLAB_NORM 32
#define SLAB_FIELD_BITS 6U
#define SLAB_FIELD_MAX 63U

OCTAVO_FUNCTION u32 slab_field(u32 slab, u32 field) {
  return (slab >> (SLAB_FIELD_BITS * field)) & SLAB_FIELD_MAX;
}

// Attributes come in channels of three bytes. A file has the first 0 to 3 of these:
#define CHANNEL_COLOR 0U     // sRGB
#define CHANNEL_NORMAL 1U    // 128 + 127 * n; either sign means the same surface
#define CHANNEL_EMISSION 2U  // sRGB, times the header's emission scale
#define MAX_CHANNELS 3U

// A record has, for each channel, the cell's mean and a mode byte, and then the 16-bit position in
// the page of the cell's detail. The detail has a block for each channel, as its mode says:
//   0           nothing: every child has the mean.
//   1 to 63     a palette of mode + 1 values, then an index for each child.
//   1bbccccc    three signed bytes of an axis through the mean, then a step of bb + 1 bits for
//               each child. The mean lies ccccc / 30 of the way from the first step to the last.
// Indices and steps are packed from the low bit up, in the order of the mask's bits.
#define CHANNEL_RECORD_BYTES 4U
#define MODE_LINE 0x80U
#define LINE_CENTRE_STEPS 30

OCTAVO_FUNCTION u32 record_bytes(u32 channels) {
  return channels == 0 ? 0 : channels * CHANNEL_RECORD_BYTES + 2;
}
OCTAVO_FUNCTION u32 record_position(u32 cell, u32 channels) {
  return PAGE_BYTES - (cell + 1) * record_bytes(channels);
}
OCTAVO_FUNCTION u32 mode_table_bytes(u32 mode) {
  if (mode == 0) return 0;
  return mode >= MODE_LINE ? 3 : 3 * (mode + 1);
}
OCTAVO_FUNCTION u32 mode_index_bits(u32 mode) {
  if (mode >= MODE_LINE) return ((mode >> 5) & 3) + 1;
  return (u32)(mode > 0) + (u32)(mode > 1) + (u32)(mode > 3) + (u32)(mode > 7) + (u32)(mode > 15) +
         (u32)(mode > 31);
}
OCTAVO_FUNCTION u32 detail_bytes(u32 mode, u32 children) {
  return mode_table_bytes(mode) + (mode_index_bits(mode) * children + 7) / 8;
}

// Where a step lies on its line, in 210ths of the axis. 420 divides by every count of steps.
OCTAVO_FUNCTION int line_position(u32 mode, u32 step) {
  const u32 last_step = (1U << mode_index_bits(mode)) - 1;
  return (int)(step * (420 / last_step)) - (int)(mode & 31) * (420 / LINE_CENTRE_STEPS);
}
OCTAVO_FUNCTION u32 line_value(u8 mean, u8 axis, int position) {
  const int scaled = (int)mean * 210 + (((int)axis ^ 128) - 128) * position + 105;
  const u32 value = scaled < 0 ? 0 : (u32)scaled / 210;
  return value > 255 ? 255 : value;
}

// Values are returned with the channel's first byte lowest.
OCTAVO_FUNCTION u32 load_value(const OCTAVO_GLOBAL u8* bytes) {
  return (u32)bytes[0] | (u32)bytes[1] << 8 | (u32)bytes[2] << 16;
}

// A channel's part of a record: the mean, and then the mode.
OCTAVO_FUNCTION const OCTAVO_GLOBAL u8* mean_of(const OCTAVO_GLOBAL u8* page, u32 cell,
                                                u32 channels, u32 channel) {
  return page + (record_position(cell, channels) + channel * CHANNEL_RECORD_BYTES);
}

// The value of the child at `bit` of a cell that has `mask`. `cell` counts cells in the page.
OCTAVO_FUNCTION u32 child_value(const OCTAVO_GLOBAL u8* page, u32 cell, u64 mask, u32 bit,
                                u32 channels, u32 channel) {
  const OCTAVO_GLOBAL u8* mean = mean_of(page, cell, channels, channel);
  const u32 mode = mean[3];
  if (mode == 0) return load_value(mean);

  const OCTAVO_GLOBAL u8* position = mean_of(page, cell, channels, channels);
  const OCTAVO_GLOBAL u8* table = page + ((u32)position[0] | (u32)position[1] << 8);
  for (u32 earlier = 0; earlier < channel; ++earlier) {
    table += detail_bytes(mean_of(page, cell, channels, earlier)[3], count_bits(mask));
  }
  // Records follow the details, so the second byte is always inside the page.
  const u32 bits = mode_index_bits(mode);
  const u32 first_bit = child_rank(mask, bit) * bits;
  const OCTAVO_GLOBAL u8* packed = table + mode_table_bytes(mode) + first_bit / 8;
  const u32 index =
      (((u32)packed[0] | (u32)packed[1] << 8) >> (first_bit % 8)) & ((1U << bits) - 1);
  if (mode < MODE_LINE) return load_value(table + (size_t)3 * (index < mode ? index : mode));

  const int along = line_position(mode, index);
  return line_value(mean[0], table[0], along) | line_value(mean[1], table[1], along) << 8 |
         line_value(mean[2], table[2], along) << 16;
}

// The colour of every voxel of a file without attributes, and of surfaces without a material.
#define DEFAULT_COLOR 0xCCCCCCU
// A normal of under half its length, such as this, leaves a voxel its own faces.
#define NO_NORMAL 0x808080U

#ifndef __OPENCL_VERSION__
static_assert(sizeof(Node) == 16 && PAGE_BYTES == PAGE_WORDS * WORD_BYTES);
}  // namespace octavo
#endif

// NOLINTEND(modernize-*)

#endif
