// From a hit to the surface there.
#pragma once

#include "kernels/shade/color.cl"
#include "kernels/shade/sampling.cl"
#include "kernels/traverse/traversal.cl"

typedef struct {
  u32 values[MAX_CHANNELS];
  u32 mean_normal;  // of the whole leaf
} Attributes;

// Those of the voxel that a lane's ray hit. Oclgrind cannot run the code for returning the struct.
INLINE void load_attributes(const OctreeView* octree, const Rays* rays, const Hits* hits, u32 lane,
                            Attributes* attributes) {
  const Attributes plain = {{DEFAULT_COLOR, NO_NORMAL, 0}, NO_NORMAL};
  *attributes = plain;
  const u32 channels = octree->parameters.channels;
  const Node node = node_in(&rays->node, lane);
  const u64 leaf = node_link(node);
  const __global u8* page = (const __global u8*)pool_word(octree, leaf - word_in_page(leaf), 0);
  const u32 cell = word_in_page(leaf) >> (cell_words(UINT_IN(rays->shift, lane) & SHIFT_BITS) - 1);
  const u32 bit = UINT_IN(hits->bit, lane);
#pragma unroll
  for (u32 channel = 0; channel < MAX_CHANNELS; ++channel) {
    if (channel >= channels) break;
    attributes->values[channel] = child_value(page, cell, node.mask, bit, channels, channel);
  }
  if (channels > CHANNEL_NORMAL) {
    attributes->mean_normal = load_value(mean_of(page, cell, channels, CHANNEL_NORMAL));
  }
}

INLINE float3 unit_along(u32 axis) {
  return (float3)((float)(axis == 0), (float)(axis == 1), (float)(axis == 2));
}

// Where a ray met a cell, in real axes and in voxels.
typedef struct {
  float3 corner;  // the one that the ray's direction points away from, from the root's centre
  float3 from_corner;
  float3 face;  // the normal of the one that the ray entered
  float3 direction;
  float size;
} SurfaceHit;

INLINE SurfaceHit surface_hit_of(const OctreeView* octree, const Rays* rays, const Hits* hits,
                                 u32 lane) {
  const float3 signs = vector_in(rays->signs, lane);
  const float3 speed = vector_in(rays->lagging_speed, lane);
  const float3 corner = hit_corner(rays, lane);
  const float size = power_of_two(UINT_IN(rays->shift, lane) & SHIFT_BITS);
  const float3 across = unit_along(UINT_IN(hits->face_axis, lane));
  const float3 inside = fma(speed, FLOAT_IN(rays->t, lane), vector_in(rays->lagging_offset, lane)) +
                        ((vector_in(rays->cell, lane) - corner) + 0.5f);
  const SurfaceHit hit = {from_root_centre(octree, signs, corner),
                          signs * clamp(inside, 0.0f, size) * (1 - across), -signs * across,
                          signs * speed, size};
  return hit;
}

typedef enum { FACETED, SMOOTH, IN_DOUBT } Side;

// A surface can be seen from either side, whichever way its stored normal points. On a plane, the
// open faces of its staircase of cells and the ray both tell the side. The ray alone would darken
// the rims of round objects. On crests, and where the surface is rough, both can mislead.
INLINE Side find_normal(const SurfaceHit* hit, const Attributes* attributes, float3* normal) {
  const float3 own = (bytes_of(attributes->values[CHANNEL_NORMAL]) - 128) * (1.0f / 127);
  const float3 mean = (bytes_of(attributes->mean_normal) - 128) * (1.0f / 127);
  *normal = hit->face;
  if (dot3(own, own) < 0.25f) return FACETED;
  const float frontness = dot3(own + mean, fma(unit(hit->direction), -2.0f, hit->face));
  *normal = unit(own) * (frontness < 0 ? -1.0f : 1.0f);
  // Frontness runs to 6. Under these bounds, one pixel in 5,000 of Sponza differs from tracing all.
  const bool is_clear = dot3(*normal, hit->face) > 0.9f ||
                        fabs(frontness) > fma(sqrt(dot3(own - mean, own - mean)), 4.0f, 2.2f);
  return is_clear ? SMOOTH : IN_DOUBT;
}

// Where a ray starts from a face, in sides of its cell.
#define OFF_FACE 0x1p-6f

// How far along the normal a ray must start to be clear of the staircase of cells that stands for
// the surface at `place`. Unless it is smooth, the faces of voxels are the surface themselves.
INLINE float clearance_of(const __constant Tile* tile, float3 place, float3 normal,
                          bool is_smooth) {
  // Cells beside this one may be of the next coarser level.
  const float limit = HAS_LOD ? 1.125f * lod_limit(tile, place) : 0;
  return (limit > 4 ? limit : is_smooth ? 1.0625f : 0) * dot3(fabs(normal), 1.0f);
}
