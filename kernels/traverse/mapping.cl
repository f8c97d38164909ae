// From a global word index to memory. The host defines two macros that spell out one kernel
// parameter for each chunk: CHUNK_PARAMETERS and STORE_CHUNKS(table, count).
#pragma once

#include "kernels/shared/arguments.h"
#include "kernels/traverse/prelude.cl"

typedef __global u64* Chunk;

typedef struct {
  OctreeParameters parameters;
  // In local memory, where a look-up is one load: selecting among parameters costs far more.
  __local Chunk* chunks;
#if PAGED
  __global TableEntry* table;
  __global u32* slot_used_in_round;
  __global Feedback* feedback;
  u32 round;
  bool marks_use;
#endif
} OctreeView;

// Declares `octree` at the top of a kernel.
#if PAGED
#define OCTREE_PARAMETERS \
  CHUNK_PARAMETERS, PARAMETERS(OCTREE_ARGUMENTS), PARAMETERS(PAGING_ARGUMENTS)
#define PAGING_FIELDS(round_number, marks_use) \
  , table, slot_used_in_round, feedback, round_number, marks_use
#else
#define OCTREE_PARAMETERS CHUNK_PARAMETERS, PARAMETERS(OCTREE_ARGUMENTS)
#define PAGING_FIELDS(round_number, marks_use)
#endif
#define OPEN_OCTREE_FOR(has_company, round_number, marks_use) \
  __local Chunk* chunks = (__local Chunk*)local_memory;       \
  if (get_local_id(0) == 0) {                                 \
    STORE_CHUNKS(chunks, parameters.chunk_count)              \
  }                                                           \
  if (has_company) barrier(CLK_LOCAL_MEM_FENCE);              \
  const OctreeView octree = {parameters, chunks PAGING_FIELDS(round_number, marks_use)}
#define OPEN_OCTREE(round_number, marks_use) OPEN_OCTREE_FOR(true, round_number, marks_use)
// For the kernels that trace rays. With 16 lanes, a group is one work-item and needs no barrier,
// and the compiler of PoCL 7 overflows its stack on one.
#define OPEN_OCTREE_FOR_RAYS(round_number, marks_use) \
  OPEN_OCTREE_FOR(LANES == 1, round_number, marks_use)

// The one place where an index into the pool splits into a chunk and an offset. It ignores a slab
// above the index, since a chunk's number has 7 bits. The word `later` words on is in the same
// page.
INLINE __global u64* pool_word(const OctreeView* octree, u64 index, u32 later) {
  const u32 shift = octree->parameters.chunk_shift & 31;
  Chunk chunk = octree->chunks[(u32)(index >> shift) & 127];
  return chunk + (((u32)index & ((1U << shift) - 1)) + later);
}

// Marks a link that is still a global index, because its page is not in the pool. No file has it.
#define LINK_ABSENT ((u64)1 << (LINK_BITS - 1))

INLINE bool has_children_in_pool(Node node) {
  return !PAGED || (node.link_and_slab & LINK_ABSENT) == 0;
}

// Turns a node's link from a global index into one of the pool, for the rest of this launch. Doing
// so once, as the node is loaded, keeps the table off the way to each of its children.
INLINE Node translate_link(const OctreeView* octree, Node node) {
#if PAGED
  const __global uint4* table = (const __global uint4*)octree->table;
  const u32 page = page_of(node.link_and_slab) & (page_of(LINK_ABSENT) - 1);
  uint4 entry = table[table_home(octree->parameters, page)];
  if ((entry.x != page) | (octree->marks_use & (entry.y != octree->round))) {
    u32 at = table_home(octree->parameters, page);
    while ((entry.x != page) & (entry.x != NO_PAGE)) {
      at = (at + 1) & (octree->parameters.table_entries - 1);
      entry = table[at];
    }
    if (entry.x == NO_PAGE) {
      // In halves: Clang folds as_uint2() of a constant into a cast that is not valid SPIR-V.
      entry.zw = (uint2)(0, (u32)(LINK_ABSENT >> 32));
    } else if (octree->marks_use & (entry.y != octree->round)) {
      // Only a round's first visitors write, and all of them the same value.
      octree->table[at].used_in_round = octree->round;
      octree->slot_used_in_round[page ^ page_of(as_ulong(entry.zw))] = octree->round;
    }
  }
  node.link_and_slab ^= as_ulong(entry.zw);
#else
  (void)octree;
#endif
  return node;
}

// The page that holds a word of the pool.
INLINE const __global u8* pool_page(const OctreeView* octree, u64 index) {
  return (const __global u8*)(pool_word(octree, index, 0) - word_in_page(index));
}

// The child that starts `offset` words after the link of `parent`, whose children are in the pool.
// A cell that is drawn as a leaf needs no link and no slab. It holds its own index in the pool
// instead, which leads to its attributes.
INLINE Node load_child(const OctreeView* octree, Node parent, u32 offset, bool as_leaf) {
  const __global u64* words = pool_word(octree, parent.link_and_slab, offset);
  Node child;
  if (as_leaf) {
    child.mask = *words;
    child.link_and_slab =
        upsample((u32)(node_link(parent) >> 32), (u32)parent.link_and_slab + offset);
  } else {
    const ulong2 both = *(const __global ulong2*)words;
    child.mask = both.x;
    child.link_and_slab = both.y;
  }
  return child;
}
