// First hits of rays that the caller gives, at full detail.
#pragma once

#include "kernels/traverse/tasks.cl"
#include "kernels/traverse/traversal.cl"

#if !PAGED
INLINE uint4 answer_of(const OctreeView* octree, const Rays* rays, const Hits* hits, u32 lane) {
  if ((UINT_IN(rays->shift, lane) & HIT) == 0) return (uint4)(as_uint(-1.0f), 0, 0, 0);
  const float3 signs = vector_in(rays->signs, lane);
  const float3 low_corner = vector_in(rays->position, lane) + max(-signs, 0.0f);
  uint3 voxel = convert_uint3(from_root_centre(octree, signs, low_corner) + half_root_size(octree));
  voxel.x |= UINT_IN(hits->face_axis, lane) << 30;
  return (uint4)(as_uint(FLOAT_IN(rays->t, lane)), voxel);
}

__kernel void answer_queries(OCTREE_PARAMETERS, const __global RayQuery* restrict queries,
                             __global RayAnswer* restrict answers, const u32 count,
                             __global u32* runs_taken) {
  SHARE_TASKS(runs_taken, count);
  OPEN_OCTREE_FOR_RAYS(0, false);
  Rays rays;
  clear_rays(&rays);
  rays.lod.widest_leaf_shift = 2;
  Hits hits = {0, 0};
  u32 indices[LANES] = {0};
  do {
    FOR_LANES(lane, has_ended(&octree, &rays)) {
      if (UINT_IN(rays.shift, lane) != UNUSED)
        ((__global uint4*)answers)[indices[lane]] = answer_of(&octree, &rays, &hits, lane);
      UINT_IN(rays.shift, lane) = RETIRED;
      if (!take_scattered_task(&tasks, &indices[lane])) continue;
      const __global RayQuery* query = &queries[indices[lane]];
      const Ray ray = {vload3(0, query->cell), vload3(0, query->offset),
                       vload3(0, query->direction), 0};
      aim(&octree, &ray, &rays, lane);
    }
    trace(&octree, own_stacks(&octree), TURNS_BETWEEN_REFILLS, &rays, &hits);
  } while (any_lane(rays.shift != RETIRED));
}
#endif
