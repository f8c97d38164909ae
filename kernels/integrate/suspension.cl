// A path that meets an absent page waits in a queue, and goes on in a later launch. It is saved
// with global indices only, so pages may move while it waits.
#pragma once

#include "kernels/integrate/path.cl"

// Paths are stored word by word, a block of them interleaved. Neighbours then write neighbouring
// words, and no vector store ties up registers for the whole kernel.
typedef struct {
  float words[PATH_BYTES / 4][BLOCK_PIXELS];
} SavedPaths;

INLINE void save(float3 value, u32 triple, __global float* words) {
  words[3 * triple * BLOCK_PIXELS] = value.x;
  words[(3 * triple + 1) * BLOCK_PIXELS] = value.y;
  words[(3 * triple + 2) * BLOCK_PIXELS] = value.z;
}

INLINE float3 restore(u32 triple, const __global float* words) {
  return (float3)(words[3 * triple * BLOCK_PIXELS], words[(3 * triple + 1) * BLOCK_PIXELS],
                  words[(3 * triple + 2) * BLOCK_PIXELS]);
}

INLINE void save_path(const Path* path, const Rays* rays, u32 lane, __global float* words) {
  const Node node = node_in(&rays->node, lane);
  const u32 counters = path->sample << 16 | path->bounces << 8 | path->ray_kind << 5 |
                       (UINT_IN(rays->shift, lane) & SHIFT_BITS);
  save(vector_in(rays->cell, lane), 0, words);
  save(vector_in(rays->rate, lane), 1, words);
  save(vector_in(rays->time_at_cell, lane), 2, words);
  save(vector_in(rays->lagging_speed, lane) * vector_in(rays->signs, lane), 3, words);
  save(vector_in(rays->lagging_offset, lane), 4, words);
  save(vector_in(rays->position, lane), 5, words);
  save((float3)(as_float2(node.mask), FLOAT_IN(rays->t, lane)), 6, words);
  save((float3)(as_float2(node.link_and_slab - LINK_ABSENT), path->earliest), 7, words);
  save((float3)(as_float(path->pixel), as_float(counters), path->sums.w), 8, words);
  save(path->sums.xyz, 9, words);
  if (SHADING < SHADING_LIT) return;
  save(path->throughput, 10, words);
  save(path->normal, 11, words);
}

INLINE void resume(const OctreeView* octree, Stacks stacks, const __global SavedPaths* queue,
                   u32 index, Path* path, Rays* rays, u32 lane) {
  const __global float* words = &queue[index / BLOCK_PIXELS].words[0][index % BLOCK_PIXELS];
  const u32 counters = as_uint(restore(8, words).y);
  put_vector(rays->cell, lane, restore(0, words));
  put_vector(rays->rate, lane, restore(1, words));
  put_vector(rays->time_at_cell, lane, restore(2, words));
  put_vector(rays->lagging_speed, lane, fabs(restore(3, words)));
  put_vector(rays->signs, lane, signs_of(restore(3, words)));
  UINT_IN(rays->flip, lane) = flip_of(restore(3, words));
  put_vector(rays->lagging_offset, lane, restore(4, words));
  put_vector(rays->position, lane, restore(5, words));
  FLOAT_IN(rays->t, lane) = restore(6, words).z;
  const Node node = {as_ulong(restore(6, words).xy), as_ulong(restore(7, words).xy)};
  resume_walk(octree, stacks, node, counters & SHIFT_BITS, rays, lane);
  path->earliest = restore(7, words).z;
  path->pixel = as_uint(restore(8, words).x);
  path->sums = (Sums)(restore(9, words), restore(8, words).z);
  path->sample = counters >> 16;
  path->bounces = counters >> 8 & 255;
  path->ray_kind = counters >> 5 & 7;
  path->is_new = false;
  if (SHADING < SHADING_LIT) return;
  path->throughput = restore(10, words);
  path->normal = restore(11, words);
}

#if PAGED
INLINE void suspend(const OctreeView* octree, const Round* round, const Path* path,
                    const Rays* rays, u32 lane, __global SavedPaths* queue) {
  __global Feedback* feedback = octree->feedback;
  const u32 page = page_of(node_link(node_in(&rays->node, lane)) - LINK_ABSENT);
  feedback->requests[page * 0x9E3779B1U >> (32 - REQUEST_BITS)] = page + 1;
  feedback->is_tile_waiting[slot_of(path->pixel)] = true;
  // A resumed path always has a place. Only new ones, which have lost little, can be dropped.
  if (path->is_new && atomic_inc(&feedback->new_paths) >= round->room_for_new_paths) return;
  const u32 index = atomic_inc(&feedback->suspended_paths);
  save_path(path, rays, lane, &queue[index / BLOCK_PIXELS].words[0][index % BLOCK_PIXELS]);
}
#endif
