// A path that meets an absent page waits in a queue, and goes on in a later launch.

// All that a pixel needs to go on, beside its ray.
typedef struct {
  float3 light;     // summed over the samples so far
  float3 sunlight;  // to add if the shadow ray gets through
  u32 pixel;
  u32 sample;
  bool is_shadow_ray;
  bool is_new;     // in this launch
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

// It holds global indices only, so pages may move while it waits.
INLINE void save_path(const Path* path, const Rays* rays, u32 lane, __global float* words) {
  const Node node = node_in(&rays->node, lane);
  const u32 counters =
      path->sample << 16 | (UINT_IN(rays->shift, lane) & SHIFT_BITS) << 1 | path->is_shadow_ray;
  save(vector_in(rays->cell, lane), 0, words);
  save(vector_in(rays->rate, lane), 3, words);
  save(vector_in(rays->time_at_cell, lane), 6, words);
  save(vector_in(rays->lagging_speed, lane) * vector_in(rays->signs, lane), 9, words);
  save(vector_in(rays->lagging_offset, lane), 12, words);
  save(vector_in(rays->position, lane), 15, words);
  save(path->light, 18, words);
  save(path->sunlight, 21, words);
  save((float3)(as_float2(node.mask), FLOAT_IN(rays->t, lane)), 24, words);
  save((float3)(as_float2(node.link_and_slab - LINK_ABSENT), path->earliest), 27, words);
  words[30 * BLOCK_PIXELS] = as_float(path->pixel);
  words[31 * BLOCK_PIXELS] = as_float(counters);
}

INLINE void resume(const Space* space, Stacks stacks, const __global SavedPaths* queue, u32 index,
                   Path* path, Rays* rays, u32 lane) {
  const __global float* words = &queue[index / BLOCK_PIXELS].words[0][index % BLOCK_PIXELS];
  put_vector(rays->cell, lane, restore(0, words));
  put_vector(rays->rate, lane, restore(3, words));
  put_vector(rays->time_at_cell, lane, restore(6, words));
  put_vector(rays->lagging_speed, lane, fabs(restore(9, words)));
  put_vector(rays->signs, lane, signs_of(restore(9, words)));
  UINT_IN(rays->flip, lane) = flip_of(restore(9, words));
  put_vector(rays->lagging_offset, lane, restore(12, words));
  put_vector(rays->position, lane, restore(15, words));
  path->light = restore(18, words);
  path->sunlight = restore(21, words);
  FLOAT_IN(rays->t, lane) = restore(24, words).z;
  path->earliest = restore(27, words).z;
  path->pixel = as_uint(words[30 * BLOCK_PIXELS]);
  const u32 counters = as_uint(words[31 * BLOCK_PIXELS]);
  path->sample = counters >> 16;
  path->is_shadow_ray = counters & 1;
  path->is_new = false;
  const Node node = {as_ulong(restore(24, words).xy), as_ulong(restore(27, words).xy)};
  resume_walk(space, stacks, node, counters >> 1 & 30, rays, lane);
}

#if PAGED
INLINE void suspend(const Space* space, const Round* round, const Path* path, const Rays* rays,
                    u32 lane, __global SavedPaths* queue) {
  __global Feedback* feedback = space->feedback;
  const u32 page = page_of(node_link(node_in(&rays->node, lane)) - LINK_ABSENT);
  feedback->requests[page * 0x9E3779B1U >> (32 - REQUEST_BITS)] = page + 1;
  feedback->is_tile_waiting[slot_of(path->pixel)] = true;
  // A resumed path always has a place. Only new ones, which have lost little, can be dropped.
  if (path->is_new && atomic_inc(&feedback->new_paths) >= round->room_for_new_paths) return;
  const u32 index = atomic_inc(&feedback->suspended_paths);
  save_path(path, rays, lane, &queue[index / BLOCK_PIXELS].words[0][index % BLOCK_PIXELS]);
}
#endif
