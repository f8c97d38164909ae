// From a global word index to memory. The host defines PAGED, and two macros that spell out one
// kernel parameter for each chunk: CHUNK_PARAMETERS and STORE_CHUNKS(table, count).

typedef __global u64* Chunk;

typedef struct {
  Scene scene;
  // In local memory, where a look-up is one load: selecting among parameters costs far more.
  const __local Chunk* chunks;
#if PAGED
  __global TableEntry* table;
  __global u32* slot_used_in_round;
  __global Feedback* feedback;
  u32 round;
  bool marks_use;
#endif
} Space;

// Declares `space` at the top of a kernel.
#if PAGED
#define SPACE_PARAMETERS                                           \
  CHUNK_PARAMETERS, const Scene scene, __global TableEntry *table, \
      __global u32 *slot_used_in_round, __global Feedback *feedback
#define PAGING_FIELDS(round_number, marks_use) \
  , table, slot_used_in_round, feedback, round_number, marks_use
#else
#define SPACE_PARAMETERS CHUNK_PARAMETERS, const Scene scene
#define PAGING_FIELDS(round_number, marks_use)
#endif
#define OPEN_SPACE(round_number, marks_use) \
  __local Chunk chunks[MAX_CHUNKS];         \
  if (get_local_id(0) == 0) {               \
    STORE_CHUNKS(chunks, scene.chunk_count) \
  }                                         \
  barrier(CLK_LOCAL_MEM_FENCE);             \
  const Space space = {scene, chunks PAGING_FIELDS(round_number, marks_use)}

#if PAGED
// Returns false if the page is not in the pool.
INLINE bool find_page(const Space* space, u32 page, Place* place) {
  const __global uint4* table = (const __global uint4*)space->table;
  u32 at = table_home(space->scene, page);
  uint4 entry = table[at];
  if ((entry.x != page) | (space->marks_use & (entry.y != space->round))) {
    while ((entry.x != page) & (entry.x != NO_PAGE)) {
      at = (at + 1) & space->scene.table_mask;
      entry = table[at];
    }
    // Only a round's first visitors write, and all of them the same value.
    if (space->marks_use & (entry.x == page) & (entry.y != space->round)) {
      space->table[at].used_in_round = space->round;
      space->slot_used_in_round[page_of((u64)entry.z << space->scene.chunk_shift | entry.w)] =
          space->round;
    }
  }
  place->chunk = entry.z;
  place->offset = entry.w;
  return entry.x == page;
}
#endif

// Returns false if the word's page is not in the pool; the word must then not be read.
INLINE bool find_word(const Space* space, u64 index, const __global u64** word) {
#if PAGED
  Place place;
  const bool is_present = find_page(space, page_of(index), &place);
  place.offset += word_in_page(index);
#else
  const Place place = place_of(space->scene, index);
  const bool is_present = true;
#endif
  *word = space->chunks[place.chunk] + place.offset;
  return is_present;
}

// A cell that is drawn as a leaf needs no link and no slab. It holds its own index instead, which
// leads to its attributes.
INLINE bool is_leaf(Node node) { return node_slab(node) == 0; }

// Loads the child that starts `offset` words after the link of `parent`.
INLINE bool load_child(const Space* space, Node parent, u32 offset, bool as_leaf, Node* child) {
  const u64 link = node_link(parent);
  const __global u64* children;
  const bool is_present = find_word(space, link, &children);
  if (is_present & as_leaf) {
    child->mask = children[offset];
    child->link_and_slab = (link & 0xFFFFFFFF00000000) | ((u32)link + offset);
  }
  if (is_present & !as_leaf) {
    const ulong2 both = *(const __global ulong2*)(children + offset);
    child->mask = both.x;
    child->link_and_slab = both.y;
  }
  return is_present;
}
