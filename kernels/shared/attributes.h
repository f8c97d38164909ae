// The records and details of a page. Compiles as C++20 and as OpenCL C 1.2.
//
// Four cells share a group of records. Groups start at the page's end, and go down:
//
//   | a word: where the four details are, and what they hold | four contours, if the file has any |
//
// A detail has the words of the cell's surface, perhaps a byte that names more channels, and then
// a head and a block for each channel. A cell may have any of the file's channels.
#ifndef OCTAVO_KERNELS_ATTRIBUTES_H
#define OCTAVO_KERNELS_ATTRIBUTES_H

// NOLINTBEGIN(modernize-*): OpenCL C has no modern C++

#include "kernels/shared/contours.h"

#ifndef __OPENCL_VERSION__
namespace octavo {
#endif

// A value has three bytes. Where a cell lacks a channel, its children have the file's default,
// unless something else is said here.
#define CHANNEL_COLOR 0U     // sRGB
#define CHANNEL_NORMAL 1U    // 128 + 127 * n, or else that of the contour; either sign is the same
#define CHANNEL_EMISSION 2U  // sRGB, times the header's emission scale
#define CHANNEL_COVERAGE 3U  // of children that let rays through; see coverage_density()
#define CHANNEL_BACK_COLOR 4U  // behind the child's first contour, or else the front's
#define CHANNEL_BACK_EMISSION 5U
#define MAX_CHANNELS 10U
// It is in the file's table, but has no values.
#define CHANNEL_SURFACE 15U

// What a file's records are. The numbers between are files of version 1 with so many channels.
#define RECORDS_NONE 0U
#define RECORDS_PLAIN 4U
#define RECORDS_WITH_CONTOURS 5U

// A group's word has the position of its first detail in 16 bits, how far on the three others are
// in 12 each, and then three flags for each cell: colour, normal, and that there are more.
#define GROUP_CELLS 4U
#define GROUP_OFFSET_BITS 12U
#define GROUP_FLAG_SHIFT 52U
#define HAS_MORE_CHANNELS 4U

OCTAVO_FUNCTION u32 group_bytes(u32 records) { return records == RECORDS_WITH_CONTOURS ? 24 : 8; }
OCTAVO_FUNCTION u32 group_position(u32 cell, u32 records) {
  return PAGE_BYTES - (cell / GROUP_CELLS + 1) * group_bytes(records);
}
OCTAVO_FUNCTION u32 contour_position(u32 cell) {
  return group_position(cell, RECORDS_WITH_CONTOURS) + 8 + cell % GROUP_CELLS * 4;
}
OCTAVO_FUNCTION u32 cell_contour(const OCTAVO_GLOBAL u8* page, u32 cell) {
  return load_aligned32(page + contour_position(cell));
}
OCTAVO_FUNCTION u32 detail_position(u64 group, u32 cell) {
  const u32 offset =
      (u32)(group >> 16 << GROUP_OFFSET_BITS >> (cell % GROUP_CELLS * GROUP_OFFSET_BITS));
  return ((u32)group & 0xFFFF) + (offset & ((1U << GROUP_OFFSET_BITS) - 1));
}

// In a file with contours. `cell` counts cells in the page.
OCTAVO_FUNCTION const OCTAVO_GLOBAL u8* find_detail(const OCTAVO_GLOBAL u8* page, u32 cell) {
  return page +
         detail_position(load_aligned64(page + group_position(cell, RECORDS_WITH_CONTOURS)), cell);
}
OCTAVO_FUNCTION u64 load_contours(const OCTAVO_GLOBAL u8* page, u32 cell, u32 contour, u64 mask,
                                  u32 bit) {
  return child_contours(
      contour, surface_kind(contour) == SURFACE_WHOLE ? page : find_detail(page, cell), mask, bit);
}

// A head is the mean of the children's values, and a mode that tells what the block is:
//   0           nothing: every child has the mean.
//   1 to 63     a palette of mode + 1 values, then an index for each child.
//   1bbccccc    three signed bytes of an axis through the mean, then a step of bb + 1 bits for
//               each child. The mean lies ccccc / 30 of the way from the first step to the last.
//   01bbcccc    shades: likewise with cccc / 15, and the axis is the mean times one byte / 256.
// Indices and steps are packed from the low bit up, in the order of the mask's bits.
#define HEAD_BYTES 4U
#define MODE_SHADES 0x40U
#define MODE_LINE 0x80U
#define LINE_CENTRE_STEPS 30

OCTAVO_FUNCTION u32 mode_table_bytes(u32 mode) {
  if (mode >= MODE_SHADES) return mode >= MODE_LINE ? 3 : 1;
  return mode == 0 ? 0 : 3 * (mode + 1);
}
OCTAVO_FUNCTION u32 mode_index_bits(u32 mode) {
  if (mode >= MODE_SHADES) return (mode >> (mode >= MODE_LINE ? 5 : 4) & 3) + 1;
  return (u32)(mode > 0) + (u32)(mode > 1) + (u32)(mode > 3) + (u32)(mode > 7) + (u32)(mode > 15) +
         (u32)(mode > 31);
}
OCTAVO_FUNCTION u32 block_bytes(u32 mode, u32 children) {
  return mode_table_bytes(mode) + (mode_index_bits(mode) * children + 7) / 8;
}

// Where a step lies on its line, in 210ths of the axis. 420 divides by every count of steps, and
// the constant has those quotients.
OCTAVO_FUNCTION int line_position(u32 mode, u32 step) {
  const u32 per_step = (u32)(0x001C003C008C01A4UL >> (16 * mode_index_bits(mode) - 16)) & 0xFFFF;
  const u32 centre = mode >= MODE_LINE ? mode & 31 : 2 * (mode & 15);
  return (int)(step * per_step) - (int)centre * (420 / LINE_CENTRE_STEPS);
}
OCTAVO_FUNCTION u32 line_value(u32 mode, u8 mean, u8 table_byte, int position) {
  const int axis =
      mode >= MODE_LINE ? ((int)table_byte ^ 128) - 128 : (mean * table_byte + 128) >> 8;
  const int scaled = (int)mean * 210 + axis * position + 105;
  const u32 value = scaled < 0 ? 0 : (u32)scaled / 210;
  return value > 255 ? 255 : value;
}

// Values are returned with the channel's first byte lowest.
OCTAVO_FUNCTION u32 load_value(const OCTAVO_GLOBAL u8* bytes) {
  return (u32)bytes[0] | (u32)bytes[1] << 8 | (u32)bytes[2] << 16;
}

// Where a cell's channels are in its page. In version 1 each cell has its own record, with all
// heads and then the position of its blocks.
OCTAVO_STRUCT(CellChannels) {
  u32 present;  // a bit for each
  u32 head;
  u32 separate_block;  // 0 if each follows its head
};

OCTAVO_FUNCTION u32 version1_record_bytes(u32 channels) { return channels * HEAD_BYTES + 2; }

OCTAVO_FUNCTION void find_channels(const OCTAVO_GLOBAL u8* page, u32 cell, u32 records,
                                   CellChannels* found) {
  found->present = found->head = found->separate_block = 0;
  if (records == RECORDS_NONE) return;
  if (records < RECORDS_PLAIN) {
    found->present = (1U << records) - 1;
    found->head = PAGE_BYTES - (cell + 1) * version1_record_bytes(records);
    const OCTAVO_GLOBAL u8* position = page + (found->head + records * HEAD_BYTES);
    found->separate_block = (u32)position[0] | (u32)position[1] << 8;
    return;
  }
  const u64 group = load_aligned64(page + group_position(cell, records));
  found->present = (u32)(group >> (GROUP_FLAG_SHIFT + cell % GROUP_CELLS * 3)) & 7;
  found->head = detail_position(group, cell);
  if (records == RECORDS_WITH_CONTOURS)
    found->head += surface_bytes(cell_contour(page, cell), page + found->head);
  if (found->present >= HAS_MORE_CHANNELS)
    found->present = (found->present & 3) | (u32)page[found->head++] << 2;
}

OCTAVO_FUNCTION bool has_channel(u32 channels, u32 channel) {
  return (channels >> channel & 1) != 0;
}

// Returns the position of the head of a channel that is present, and above it that of its block.
OCTAVO_FUNCTION u32 find_head(const OCTAVO_GLOBAL u8* page, const CellChannels* channels, u64 mask,
                              u32 channel) {
  const bool is_separate = channels->separate_block != 0;
  u32 head = channels->head;
  u32 block = is_separate ? channels->separate_block : head + HEAD_BYTES;
  for (u32 before = channels->present & ((1U << channel) - 1); before != 0; before &= before - 1) {
    block += block_bytes(page[head + 3], count_bits(mask));
    head = is_separate ? head + HEAD_BYTES : block;
    block += is_separate ? 0 : HEAD_BYTES;
  }
  return block << 16 | head;
}

OCTAVO_FUNCTION u32 mean_value(const OCTAVO_GLOBAL u8* page, const CellChannels* channels, u64 mask,
                               u32 channel, u32 otherwise) {
  if (!has_channel(channels->present, channel)) return otherwise;
  return load_value(page + (find_head(page, channels, mask, channel) & 0xFFFF));
}

// The value of the child at `bit` of a cell that has `mask`.
OCTAVO_FUNCTION u32 child_value(const OCTAVO_GLOBAL u8* page, const CellChannels* channels,
                                u64 mask, u32 bit, u32 channel, u32 otherwise) {
  if (!has_channel(channels->present, channel)) return otherwise;
  const u32 places = find_head(page, channels, mask, channel);
  const OCTAVO_GLOBAL u8* mean = page + (places & 0xFFFF);
  const u32 mode = mean[3];
  if (mode == 0) return load_value(mean);

  // Records follow the details, so the second byte is always inside the page.
  const OCTAVO_GLOBAL u8* table = page + (places >> 16);
  const u32 bits = mode_index_bits(mode);
  const u32 first_bit = child_rank(mask, bit) * bits;
  const OCTAVO_GLOBAL u8* packed = table + mode_table_bytes(mode) + first_bit / 8;
  const u32 index =
      (((u32)packed[0] | (u32)packed[1] << 8) >> (first_bit % 8)) & ((1U << bits) - 1);
  if (mode < MODE_SHADES) return load_value(table + (size_t)3 * (index < mode ? index : mode));

  const int along = line_position(mode, index);
  const size_t stride = mode >= MODE_LINE ? 1 : 0;
  return line_value(mode, mean[0], table[0], along) |
         line_value(mode, mean[1], table[stride], along) << 8 |
         line_value(mode, mean[2], table[2 * stride], along) << 16;
}

// A child with a coverage other than 0 is clutter: things smaller than itself. Its first two bytes
// are the chance that a ray stops for each child's width that it goes inside the contour, along the
// normal and across it. A byte is a float with four bits of exponent, from 2^-8 to 2^8.
OCTAVO_FUNCTION float coverage_density(u32 byte) {
  return (float)((16 + (byte & 15)) << (byte >> 4 & 15)) * (1.0F / 4096);
}

// The colour of surfaces without a material, and of files without colours.
#define DEFAULT_COLOR 0xCCCCCCU
// A normal of under half its length, such as this, is none.
#define NO_NORMAL 0x808080U

#ifndef __OPENCL_VERSION__
}  // namespace octavo
#endif

// NOLINTEND(modernize-*)

#endif
