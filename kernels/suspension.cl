// A path that meets an absent page waits in a queue, and goes on in a later launch.

// All that a pixel needs to go on. It holds global indices only, so pages may move while it waits.
typedef struct {
  Ray ray;
  Walk walk;
  float3 light;     // summed over the samples so far
  float3 sunlight;  // to add if the shadow ray gets through
  u32 pixel;        // in its tile, y above x
  u32 tile_slot;
  u32 sample;
  u32 is_shadow_ray;
  float earliest;  // from its block's beam
} Path;

// Paths are stored word by word, a block of them interleaved. Neighbours then write neighbouring
// words, and no vector store ties up registers for the whole kernel.
typedef struct {
  float words[PATH_BYTES / 4][BLOCK_PIXELS];
} SavedPaths;

INLINE void save(float3 value, u32 first_word, __global float* words) {
  words[first_word * BLOCK_PIXELS] = value.x;
  words[(first_word + 1) * BLOCK_PIXELS] = value.y;
  words[(first_word + 2) * BLOCK_PIXELS] = value.z;
}

INLINE float3 restore(u32 first_word, const __global float* words) {
  return (float3)(words[first_word * BLOCK_PIXELS], words[(first_word + 1) * BLOCK_PIXELS],
                  words[(first_word + 2) * BLOCK_PIXELS]);
}

INLINE void save_path(const Path* path, __global SavedPaths* queue, u32 index) {
  __global float* words = &queue[index / BLOCK_PIXELS].words[0][index % BLOCK_PIXELS];
  const u32 counters =
      path->sample << 16 | path->tile_slot << 8 | path->walk.shift << 1 | path->is_shadow_ray;
  save(path->ray.cell, 0, words);
  save(path->ray.rate, 3, words);
  save(path->ray.time_at_cell, 6, words);
  save(path->ray.lagging_speed * path->ray.signs, 9, words);
  save(path->ray.lagging_offset, 12, words);
  save(path->walk.position, 15, words);
  save(path->light, 18, words);
  save(path->sunlight, 21, words);
  save((float3)(as_float2(path->walk.node.mask), path->walk.t), 24, words);
  save((float3)(as_float2(path->walk.node.link_and_slab), path->earliest), 27, words);
  words[30 * BLOCK_PIXELS] = as_float(path->pixel);
  words[31 * BLOCK_PIXELS] = as_float(counters);
}

INLINE void restore_path(const __global SavedPaths* queue, u32 index, Path* path) {
  const __global float* words = &queue[index / BLOCK_PIXELS].words[0][index % BLOCK_PIXELS];
  path->ray.cell = restore(0, words);
  path->ray.rate = restore(3, words);
  path->ray.time_at_cell = restore(6, words);
  path->ray.lagging_speed = fabs(restore(9, words));
  path->ray.signs = signs_of(restore(9, words));
  path->ray.lagging_offset = restore(12, words);
  path->walk.position = restore(15, words);
  path->light = restore(18, words);
  path->sunlight = restore(21, words);
  path->walk.node.mask = as_ulong(restore(24, words).xy);
  path->walk.t = restore(24, words).z;
  path->walk.node.link_and_slab = as_ulong(restore(27, words).xy);
  path->earliest = restore(27, words).z;
  path->pixel = as_uint(words[30 * BLOCK_PIXELS]);
  const u32 counters = as_uint(words[31 * BLOCK_PIXELS]);
  path->sample = counters >> 16;
  path->tile_slot = counters >> 8 & 255;
  path->walk.shift = counters >> 1 & 30;
  path->is_shadow_ray = counters & 1;
}

#if PAGED
INLINE void suspend(const Space* space, const Round* round, bool is_new, const Path* path,
                    __global SavedPaths* suspended) {
  __global Feedback* feedback = space->feedback;
  const u32 page = page_of(node_link(path->walk.node));
  feedback->requests[page * 0x9E3779B1U >> (32 - REQUEST_BITS)] = page + 1;
  feedback->is_tile_waiting[path->tile_slot] = true;
  // A resumed path always has a place. Only new ones, which have lost little, can be dropped.
  if (is_new && atomic_inc(&feedback->new_paths) >= round->room_for_new_paths) return;
  save_path(path, suspended, atomic_inc(&feedback->suspended_paths));
}
#endif
