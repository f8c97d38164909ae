// A ray that meets an absent page asks for it, is saved, and goes on in a later launch.
#pragma once

#include "kernels/traverse/traversal.cl"

// Number by number: a vector store would tie up registers for the whole kernel.
INLINE void save3(float3 value, float* floats) {
  floats[0] = value.x;
  floats[1] = value.y;
  floats[2] = value.z;
}

INLINE float3 restore3(const float* floats) { return (float3)(floats[0], floats[1], floats[2]); }

INLINE void save_ray(const Rays* rays, u32 lane, SavedRay* saved) {
  const Node node = node_in(&rays->node, lane);
  const u64 link_and_slab = node.link_and_slab - LINK_ABSENT;
  save3(vector_in(rays->cell, lane), saved->cell);
  save3(vector_in(rays->rate, lane), saved->rate);
  save3(vector_in(rays->time_at_cell, lane), saved->time_at_cell);
  save3(vector_in(rays->lagging_speed, lane) * vector_in(rays->signs, lane),
        saved->lagging_velocity);
  save3(vector_in(rays->lagging_offset, lane), saved->lagging_offset);
  save3(vector_in(rays->position, lane), saved->position);
  saved->t = FLOAT_IN(rays->t, lane);
  saved->mask[0] = (u32)node.mask;
  saved->mask[1] = (u32)(node.mask >> 32);
  saved->link_and_slab[0] = (u32)link_and_slab;
  saved->link_and_slab[1] = (u32)(link_and_slab >> 32);
  saved->shift = UINT_IN(rays->shift, lane) & SHIFT_BITS;
}

INLINE void resume_ray(const OctreeView* octree, Stacks stacks, const SavedRay* saved, Rays* rays,
                       u32 lane) {
  const float3 velocity = restore3(saved->lagging_velocity);
  put_vector(rays->cell, lane, restore3(saved->cell));
  put_vector(rays->rate, lane, restore3(saved->rate));
  put_vector(rays->time_at_cell, lane, restore3(saved->time_at_cell));
  put_vector(rays->lagging_speed, lane, fabs(velocity));
  put_vector(rays->signs, lane, signs_of(velocity));
  UINT_IN(rays->flip, lane) = flip_of(velocity);
  put_vector(rays->lagging_offset, lane, restore3(saved->lagging_offset));
  put_vector(rays->position, lane, restore3(saved->position));
  FLOAT_IN(rays->t, lane) = saved->t;
  const Node node = {upsample(saved->mask[1], saved->mask[0]),
                     upsample(saved->link_and_slab[1], saved->link_and_slab[0])};
  resume_walk(octree, stacks, node, saved->shift, rays, lane);
}

#if PAGED
// Fibonacci hashing picks the request's place, so rays that miss one page make one request.
INLINE void request_page(const OctreeView* octree, const Rays* rays, u32 lane) {
  const u32 page = page_of(node_link(node_in(&rays->node, lane)) - LINK_ABSENT);
  octree->feedback->requests[page * 0x9E3779B1U >> (32 - REQUEST_BITS)] = page + 1;
}
#endif
