// The surface inside a cell's children. Compiles as C++20 and as OpenCL C 1.2.
//
// A contour is a pair of parallel planes (after Laine and Karras, "Efficient Sparse Voxel Octrees",
// 2010). A ray meets a child only where it is also between them. They hold all of the geometry, so
// no ray slips through it. A contour serves a part of the cell: all of it, an octant or one child.
// With q measured from the part's centre, in quarters of its side:
//
//   | dot(normal, q) / CONTOUR_NORM - middle | <= half
//
//   bits   31 30 |    29    | 28 .. 24 | 23 .. 16 | 15 .. 8 | 7 .. 0
//          flags | reversed |   half   |  middle  |    v    |   u
#ifndef OCTAVO_KERNELS_CONTOURS_H
#define OCTAVO_KERNELS_CONTOURS_H

// NOLINTBEGIN(modernize-*): OpenCL C has no modern C++

#include "kernels/shared/layout.h"

#ifndef __OPENCL_VERSION__
namespace octavo {
#endif

// The normal's components add up to this, without their signs. Z is not negative.
#define CONTOUR_NORM 254
#define CONTOUR_STEPS 63  // of the middle in a quarter, so that both faces of the part are exact
#define CONTOUR_HALF_SHIFT 24U
#define CONTOUR_MOST_HALF 31U
// The surface's front is on the side that the normal points away from.
#define CONTOUR_REVERSED 0x20000000U
#define CONTOUR_FLAG_SHIFT 30U
#define CONTOUR_FLAGS 0xC0000000U
// It holds the whole cell, and its children are drawn as cubes.
#define CONTOUR_OF_CUBES 0x1F807F7FU
#define NO_CONTOUR 0xFFFFFFFFU

OCTAVO_FUNCTION int contour_x(u32 contour) {
  return (int)(contour & 255) + (int)(contour >> 8 & 255) - CONTOUR_NORM;
}
OCTAVO_FUNCTION int contour_y(u32 contour) {
  return (int)(contour & 255) - (int)(contour >> 8 & 255);
}
OCTAVO_FUNCTION int contour_z(u32 contour) {
  const int x = contour_x(contour);
  const int y = contour_y(contour);
  return CONTOUR_NORM - (x < 0 ? -x : x) - (y < 0 ? -y : y);
}
OCTAVO_FUNCTION float contour_middle(u32 contour) {
  return (float)((int)(contour >> 16 & 255) - 128) * (1.0F / CONTOUR_STEPS);
}
// Thin contours have the finest steps.
OCTAVO_FUNCTION float contour_half(u32 contour) {
  const u32 root = (contour >> CONTOUR_HALF_SHIFT & CONTOUR_MOST_HALF) + 1;
  return (float)(root * root) * (1.0F / 512);
}

// A cell's record has one contour for all its children. Its flags tell what the detail adds:
#define SURFACE_WHOLE 0U  // nothing
#define SURFACE_PAIR 1U   // a pair for all children
// A word, perhaps a mask of two words, and then contours for each 2x2x2 octant or for each of its
// children.
#define SURFACE_SPLIT 2U
// Nothing, and the cell is not to be drawn as a leaf: that would change the picture.
#define SURFACE_BELOW 3U

OCTAVO_FUNCTION u32 surface_kind(u32 contour) { return contour >> CONTOUR_FLAG_SHIFT; }

// A pair is two surfaces, and each one's flags limit the other. With no flags the two cross, with
// one each they form a crease, and with all four the second only cuts the first off at a rim.
#define OTHER_IS_NOT_BELOW 0x40000000U
#define OTHER_IS_NOT_ABOVE 0x80000000U
// Each sheet of a crease that is sharper than this is shaded by its own normal.
#define CREASE_COSINE 0.8F

// The first word of a split surface has a bit for each octant that is split in turn, above those
// the number of words in all, and then this.
#define SPLIT_HAS_PAIRS 0x10000U

#define OCTANT_CORNERS 0x0000050500000505UL
#define FIRST_OCTANT 0x330033UL

// Octant (x, y, z) is x + 2y + 4z.
OCTAVO_FUNCTION u32 octant_of(u32 bit) { return (bit >> 1 & 1) | (bit >> 2 & 2) | (bit >> 3 & 4); }

// The first bit of each octant that is set in `octants`.
OCTAVO_FUNCTION u64 octant_corners(u32 octants) {
  const u32 layers = (octants & 15) | (octants >> 4 & 15) << 16;
  const u32 corners = (layers & 0x10001) | (layers & 0x20002) << 1 | (layers & 0x40004) << 6 |
                      (layers & 0x80008) << 7;
  return (u64)(corners >> 16) << 32 | (corners & 0xFFFF);
}

// A bit for each entry of a split surface: a child of a split octant, or the first bit of another
// octant that has children.
OCTAVO_FUNCTION u64 split_entries(u64 mask, u32 split_octants) {
  const u64 split = octant_corners(split_octants);
  u64 occupied = mask | mask >> 1;
  occupied |= occupied >> 4;
  occupied |= occupied >> 16;
  return (mask & split * FIRST_OCTANT) | (occupied & OCTANT_CORNERS & ~split);
}

OCTAVO_FUNCTION u32 surface_bytes(u32 contour, const OCTAVO_GLOBAL u8* detail) {
  if (surface_kind(contour) == SURFACE_SPLIT) return 4 * (u32)detail[1];
  return surface_kind(contour) == SURFACE_PAIR ? 8 : 0;
}

// The part whose contours the child at `bit` has is 2 to this power children wide.
OCTAVO_FUNCTION u32 part_shift(u32 contour, const OCTAVO_GLOBAL u8* detail, u32 bit) {
  return surface_kind(contour) == SURFACE_SPLIT ? ~(u32)detail[0] >> octant_of(bit) & 1 : 2;
}

// Those of the child at `bit`: the first in the low half, and the second or NO_CONTOUR above it.
// `contour` is the record's.
OCTAVO_FUNCTION u64 child_contours(u32 contour, const OCTAVO_GLOBAL u8* detail, u64 mask, u32 bit) {
  bool is_pair = surface_kind(contour) == SURFACE_PAIR;
  if (surface_kind(contour) == SURFACE_SPLIT) {
    const u32 first_word = load_aligned32(detail);
    const u32 entry = (first_word >> octant_of(bit) & 1) != 0 ? bit : bit & 0x2A;
    u32 word = 1 + child_rank(split_entries(mask, first_word), entry);
    if ((first_word & SPLIT_HAS_PAIRS) != 0) {
      const u64 pairs = (u64)load_aligned32(detail + 8) << 32 | load_aligned32(detail + 4);
      word += 2 + child_rank(pairs, entry);
      is_pair = (pairs >> entry & 1) != 0;
    }
    detail += (size_t)4 * word;
  } else if (!is_pair) {
    return (u64)NO_CONTOUR << 32 | contour;
  }
  return (u64)(is_pair ? load_aligned32(detail + 4) : NO_CONTOUR) << 32 | load_aligned32(detail);
}

#ifndef __OPENCL_VERSION__
}  // namespace octavo
#endif

// NOLINTEND(modernize-*)

#endif
