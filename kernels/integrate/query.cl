// First hits of rays that the caller gives, at full detail. A ray that waits for a page is saved
// under its own index, and the host launches again until none is waiting.
#pragma once

#include "kernels/traverse/saved_ray.cl"
#include "kernels/traverse/tasks.cl"

#if QUERIES
INLINE uint4 answer_of(const OctreeView* octree, const Rays* rays, const Hits* hits, u32 lane) {
  if (PAGED && (UINT_IN(rays->shift, lane) & AT_ABSENT_PAGE))
    return (uint4)(as_uint(ANSWER_WAITING), 0, 0, 0);
  if ((UINT_IN(rays->shift, lane) & HIT) == 0) return (uint4)(as_uint(ANSWER_MISSED), 0, 0, 0);
  const float3 signs = vector_in(rays->signs, lane);
  const float3 low_corner = vector_in(rays->position, lane) + max(-signs, 0.0f);
  uint3 voxel = convert_uint3(from_root_centre(octree, signs, low_corner) + half_root_size(octree));
  voxel.x |= UINT_IN(hits->face_axis, lane) << 30;
  return (uint4)(as_uint(FLOAT_IN(rays->t, lane)), voxel);
}

INLINE void suspend_query(const OctreeView* octree, const Rays* rays, u32 lane,
                          __global SavedRay* place) {
#if PAGED
  request_page(octree, rays, lane);
  octree->feedback->is_tile_waiting[0] = true;
#endif
  SavedRay saved;
  save_ray(rays, lane, &saved);
  *place = saved;
}

// Returns false if no ray is left to trace.
INLINE bool take_query(const Tasks* tasks, const __global RayAnswer* answers, bool is_resuming,
                       u32* index) {
  while (take_scattered_task(tasks, index)) {
    if (!is_resuming || answers[*index].t == ANSWER_WAITING) return true;
  }
  return false;
}

__kernel void answer_queries(OCTREE_PARAMETERS, PARAMETERS(QUERY_ARGUMENTS)) {
  SHARE_TASKS(runs_taken, count);
  OPEN_OCTREE_FOR_RAYS(round, true);
  Rays rays;
  clear_rays(&rays);
  Hits hits = {0};
  u32 indices[LANES] = {0};
  do {
    FOR_LANES(lane, has_ended(&octree, &rays)) {
      if (UINT_IN(rays.shift, lane) != UNUSED)
        ((__global uint4*)answers)[indices[lane]] = answer_of(&octree, &rays, &hits, lane);
      if (PAGED && (UINT_IN(rays.shift, lane) & AT_ABSENT_PAGE))
        suspend_query(&octree, &rays, lane, &saved[indices[lane]]);
      UINT_IN(rays.shift, lane) = RETIRED;
      if (!take_query(&tasks, answers, PAGED && is_resuming, &indices[lane])) continue;
      if (PAGED && is_resuming) {
        const SavedRay ray = saved[indices[lane]];
        resume_ray(&octree, own_stacks(&octree), &ray, &rays, lane);
        continue;
      }
      const __global RayQuery* query = &queries[indices[lane]];
      const Ray ray = {vload3(0, query->cell), vload3(0, query->offset),
                       vload3(0, query->direction), 0};
      aim(&octree, &ray, &rays, lane);
    }
    trace(&octree, own_stacks(&octree), TURNS_BETWEEN_REFILLS, &rays, &hits);
  } while (any_lane(rays.shift != RETIRED));
}
#endif
