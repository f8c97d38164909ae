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

// Packed by hand: a copied struct would keep its padding in registers for the whole kernel.
typedef struct {
  float4 floats[7];
  ulong2 node;
} SavedPath;

INLINE void save_path(const Path* path, __global SavedPath* saved) {
  const Ray* ray = &path->ray;
  const u32 counters =
      path->sample << 16 | path->tile_slot << 8 | path->walk.shift << 1 | path->is_shadow_ray;
  saved->floats[0] = (float4)(ray->cell, path->light.x);
  saved->floats[1] = (float4)(ray->rate, path->light.y);
  saved->floats[2] = (float4)(ray->time_at_cell, path->light.z);
  saved->floats[3] = (float4)(ray->lagging_speed * ray->signs, path->earliest);
  saved->floats[4] = (float4)(ray->lagging_offset, as_float(path->pixel));
  saved->floats[5] = (float4)(path->sunlight, as_float(counters));
  saved->floats[6] = (float4)(path->walk.position, path->walk.t);
  saved->node = (ulong2)(path->walk.node.mask, path->walk.node.link_and_slab);
}

INLINE void restore_path(const __global SavedPath* saved, Path* path) {
  const __global float4* floats = saved->floats;
  const Ray ray = {floats[0].xyz,       floats[1].xyz, floats[2].xyz,
                   fabs(floats[3].xyz), floats[4].xyz, signs_of(floats[3].xyz)};
  const u32 counters = as_uint(floats[5].w);
  path->ray = ray;
  path->walk.position = floats[6].xyz;
  path->walk.t = floats[6].w;
  path->walk.node.mask = saved->node.x;
  path->walk.node.link_and_slab = saved->node.y;
  path->walk.shift = counters >> 1 & 30;
  path->light = (float3)(floats[0].w, floats[1].w, floats[2].w);
  path->sunlight = floats[5].xyz;
  path->earliest = floats[3].w;
  path->pixel = as_uint(floats[4].w);
  path->tile_slot = counters >> 8 & 255;
  path->sample = counters >> 16;
  path->is_shadow_ray = counters & 1;
}

#if PAGED
INLINE void suspend(const Space* space, const Round* round, bool is_new, const Path* path,
                    __global SavedPath* suspended) {
  __global Feedback* feedback = space->feedback;
  const u32 page = page_of(node_link(path->walk.node));
  feedback->requests[page * 0x9E3779B1U >> (32 - REQUEST_BITS)] = page + 1;
  feedback->is_tile_waiting[path->tile_slot] = true;
  // A resumed path always has a place. Only new ones, which have lost little, can be dropped.
  if (is_new && atomic_inc(&feedback->new_paths) >= round->room_for_new_paths) return;
  save_path(path, &suspended[atomic_inc(&feedback->suspended_paths)]);
}
#endif
