// A path whose ray meets an absent page waits in a queue, and goes on in a later launch.
#pragma once

#include "kernels/integrate/path.cl"
#include "kernels/traverse/saved_ray.cl"

#define PATH_WORDS (sizeof(SavedPath) / 4)
#define USED_PATH_WORDS (SHADING < SHADING_LIT ? PATH_WORDS - 6 : PATH_WORDS)

typedef union {
  SavedPath path;
  u32 words[PATH_WORDS];
} PathWords;

// A block of paths is interleaved word by word, so that neighbours write neighbouring words.
INLINE u32 place_in_queue(u32 index) {
  return index / BLOCK_PIXELS * (BLOCK_PIXELS * (u32)PATH_WORDS) + index % BLOCK_PIXELS;
}

INLINE void save_path(const Path* path, const Rays* rays, u32 lane, SavedPath* saved) {
  save_ray(rays, lane, &saved->ray);
  saved->earliest = path->earliest;
  saved->pixel = path->pixel;
  saved->counters = path->sample << 16 | path->bounces << 8 | path->ray_kind;
  save3(path->sums.xyz, saved->sums);
  saved->sums[3] = path->sums.w;
  save3(path->throughput, saved->throughput);
  save3(path->bsdf.normal, saved->normal);
}

INLINE void restore_path(const SavedPath* saved, Path* path) {
  path->earliest = saved->earliest;
  path->pixel = saved->pixel;
  path->sample = saved->counters >> 16;
  path->bounces = saved->counters >> 8 & 255;
  path->ray_kind = saved->counters & 7;
  path->sums = (Sums)(restore3(saved->sums), saved->sums[3]);
  path->is_new = false;
  if (SHADING < SHADING_LIT) return;
  path->throughput = restore3(saved->throughput);
  path->bsdf.normal = restore3(saved->normal);
}

INLINE void resume(const OctreeView* octree, Stacks stacks, const __global u32* queue, u32 index,
                   Path* path, Rays* rays, u32 lane) {
  const __global u32* words = queue + place_in_queue(index);
  PathWords saved;
#pragma unroll
  for (u32 word = 0; word < USED_PATH_WORDS; ++word) saved.words[word] = words[word * BLOCK_PIXELS];
  resume_ray(octree, stacks, &saved.path.ray, rays, lane);
  restore_path(&saved.path, path);
}

#if PAGED
INLINE void suspend(const OctreeView* octree, const Round* round, const Path* path,
                    const Rays* rays, u32 lane, __global u32* queue) {
  __global Feedback* feedback = octree->feedback;
  request_page(octree, rays, lane);
  feedback->is_tile_waiting[slot_of(path->pixel)] = true;
  // A resumed path always has a place. Only new ones, which have lost little, can be dropped.
  if (path->is_new && atomic_inc(&feedback->new_paths) >= round->room_for_new_paths) return;
  __global u32* words = queue + place_in_queue(atomic_inc(&feedback->suspended_paths));
  PathWords saved;
  save_path(path, rays, lane, &saved.path);
#pragma unroll
  for (u32 word = 0; word < USED_PATH_WORDS; ++word) words[word * BLOCK_PIXELS] = saved.words[word];
}
#endif
