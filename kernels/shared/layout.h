// The node address space, as the builder writes it and the kernels read it. This header compiles
// as C++20 and as OpenCL C 1.2. docs/format.md specifies the same layout in prose.
//
// The space is an array of little-endian 8-byte words, cut into pages of 64 KiB. A cell of level L
// is a cube of 4^(L+1) voxels with a 64-bit mask over its 4x4x4 children, bit x + 4y + 16z. The
// children of a cell lie together in bit order, and a page holds cells of one level:
//
//   | cell 0, cell 1, ... | details | zeros | records |
//
// A leaf (level 0) is its mask alone. An inner cell is a Node. A cell's record and detail hold the
// surface and the attributes of its children (contours.h, attributes.h), so at any level a cell can
// be drawn as a leaf, without the pages below.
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

#ifndef __OPENCL_VERSION__
static_assert(sizeof(Node) == 16 && PAGE_BYTES == PAGE_WORDS * WORD_BYTES);
}  // namespace octavo
#endif

// NOLINTEND(modernize-*)

#endif
