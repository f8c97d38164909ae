// The values of the voxel that a ray hit, blended with its neighbours' where it is large in the
// image.
#pragma once

#include "kernels/shade/color.cl"
#include "kernels/shade/sampling.cl"
#include "kernels/traverse/traversal.cl"

// Colour and emission are sRGB.
typedef struct {
  u32 color;
  u32 emission;
  float3 normal;  // of either sign; under half a unit long if it has none
} Attributes;

// `towards` points to the side that is seen. Oclgrind cannot run the code for returning the struct.
INLINE void load_attributes(const OctreeView* octree, const Leaf* leaf, u32 bit, float3 towards,
                            bool wants_normal, Attributes* attributes) {
  const u32 records = HAS_SURFACE ? RECORDS_WITH_CONTOURS : octree->parameters.records;
  CellChannels channels;
  find_channels(leaf->page, leaf->cell, records, &channels);
  const u32 backs = 1U << CHANNEL_BACK_COLOR | 1U << CHANNEL_BACK_EMISSION;
  const bool has_normals = has_channel(channels.present, CHANNEL_NORMAL);
  u32 seen_backs = 0;
  attributes->normal = 0;
  if (records == RECORDS_WITH_CONTOURS &&
      ((channels.present & backs) != 0 || (wants_normal && !has_normals))) {
    const u32 contour = (u32)load_contours(leaf->page, leaf->cell,
                                           cell_contour(leaf->page, leaf->cell), leaf->mask, bit);
    if (contour != CONTOUR_OF_CUBES) attributes->normal = unit(contour_vector(contour));
    if ((dot3(attributes->normal, towards) < 0) != ((contour & CONTOUR_REVERSED) != 0))
      seen_backs = channels.present;
  }
  const u32 color =
      has_channel(seen_backs, CHANNEL_BACK_COLOR) ? CHANNEL_BACK_COLOR : CHANNEL_COLOR;
  attributes->color =
      child_value(leaf->page, &channels, leaf->mask, bit, color, octree->parameters.default_color);
  if (wants_normal && has_normals) {
    const u32 bytes = child_value(leaf->page, &channels, leaf->mask, bit, CHANNEL_NORMAL, 0);
    attributes->normal = (bytes_of(bytes) - 128) * (1.0f / 127);
  }
  const u32 emission =
      has_channel(seen_backs, CHANNEL_BACK_EMISSION) ? CHANNEL_BACK_EMISSION : CHANNEL_EMISSION;
  attributes->emission =
      SHADING < SHADING_LIT ? 0 : child_value(leaf->page, &channels, leaf->mask, bit, emission, 0);
}

INLINE float3 unit_along(u32 axis) {
  return (float3)((float)(axis == 0), (float)(axis == 1), (float)(axis == 2));
}

INLINE u32 bit_of(uint3 at) { return (at.x & 3) | (at.y & 3) << 2 | (at.z & 3) << 4; }

// A hit in a brick, for finding the voxels around it. Only the brick's own leaves are sure to be in
// the pool, so the search stops at its sides.
typedef struct {
  Node brick;
  float3 point;   // from the brick's corner
  float3 w_axis;  // the one nearest the surface's normal
  float3 slopes;  // of the surface's height along it
  float own_height;
} Neighbourhood;

// `from_corner` leads to the hit from hit_corner(), and `up` is the surface's normal.
INLINE void find_neighbourhood(const OctreeView* octree, const Rays* rays, u32 lane,
                               float3 from_corner, float3 up, Neighbourhood* around) {
  const float3 signs = vector_in(rays->signs, lane);
  const float3 voxel =
      convert_float3((as_uint3(vector_in(rays->position, lane)) ^ as_uint3(signs < 0)) & 15);
  const ulong2 words = *ancestor(own_stacks(octree), lane, 2);
  const float3 lengths = fabs(up);
  around->brick.mask = words.x;
  around->brick.link_and_slab = words.y;
  around->point = voxel + max(-signs, 0.0f) + from_corner;
  around->w_axis = unit_along(lengths.x == max3(lengths) ? 0 : lengths.y >= lengths.z ? 1 : 2);
  around->slopes = up * (around->w_axis - 1) / dot3(up, around->w_axis);
  around->own_height = dot3(voxel, around->w_axis) + 0.5f;
}

// Moves `leaf` and `bit` to the voxel that holds the surface in a column along the W axis, if there
// is one.
INLINE void find_in_column(const Neighbourhood* around, float3 column, Leaf* leaf, u32* bit) {
  const float3 centre = clamp(column, 0.0f, 15.0f) + 0.5f;
  float height = dot3(around->point, around->w_axis) + dot3(around->slopes, centre - around->point);
  // A surface on the boundary between two layers stays in its own.
  height -= clamp(height - around->own_height, -0.04f, 0.04f);
  if (!(height >= 0 && height < 16)) return;
  const uint3 voxel = convert_uint3(around->w_axis > 0 ? height : centre);
  if ((around->brick.mask >> bit_of(voxel >> 2) & 1) == 0) return;
  const u32 cell = word_in_page(around->brick.link_and_slab) +
                   child_rank(around->brick.mask, bit_of(voxel >> 2));
  const u64 mask = ((const __global u64*)leaf->page)[cell];
  if ((mask >> bit_of(voxel) & 1) == 0) return;
  leaf->cell = cell;
  leaf->mask = mask;
  *bit = bit_of(voxel);
}
