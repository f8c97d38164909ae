// Whether a ray that is in a voxel meets the surface there. A voxel is any child of a leaf, or of a
// node that is drawn as one.
#pragma once

#include "kernels/traverse/rays.cl"

// In place of the flags of the contour that was hit.
#define HIT_FROM_ABOVE 0x40000000U  // from the side that its normal points to
#define HIT_AT_CREASE 0x80000000U

// A hit lies in the middle of its contour, but no deeper than this, in voxels. A thicker one holds
// things that are side by side.
#define DEEPEST_HIT 0.25f
#define MOST_STEP 0.1f

typedef struct {
  float t;
  float entry;  // where rays leave: the way up to here is free
  u32 contour;
  u32 coverage;
  u32 passed;  // after a miss, the ray is past all in the cube of 2^passed voxels around it
} ContourHit;

// The leaf that a lane is in.
typedef struct {
  const __global u8* page;
  u64 mask;
  u32 cell;
} Leaf;

INLINE void find_leaf(const OctreeView* octree, const Rays* rays, u32 lane, Leaf* leaf) {
  const Node node = node_in(&rays->node, lane);
  leaf->page = pool_page(octree, node.link_and_slab);
  leaf->mask = node.mask;
  leaf->cell = word_in_page(node.link_and_slab) >>
               (HAS_LOD && (UINT_IN(rays->shift, lane) & SHIFT_BITS) > 0);
}

// Its components add up to 1, without their signs.
INLINE float3 contour_vector(u32 contour) {
  const float2 level = convert_float2((int2)(contour_x(contour), contour_y(contour)));
  return (float3)(level, CONTOUR_NORM - fabs(level.x) - fabs(level.y)) * (1.0f / CONTOUR_NORM);
}

// A ray in the units of a contour, with time counted from where it enters its voxel.
typedef struct {
  float3 start;
  float3 velocity;
  float margin;
} LocalRay;

// When it enters and leaves a contour, and how fast it moves along the normal.
INLINE float3 contour_times(const LocalRay* ray, u32 contour) {
  const float3 normal = contour_vector(contour);
  const float speed = dot3(normal, ray->velocity) + 0x1.3p-70f;
  const float rate = 1.0f / speed;
  const float middle = (contour_middle(contour) - dot3(normal, ray->start)) * rate;
  const float reach = (contour_half(contour) + ray->margin) * fabs(rate);
  return (float3)(middle - reach, middle + reach, speed);
}

INLINE float2 overlap(float2 a, float2 b) { return (float2)(max(a.x, b.x), min(a.y, b.y)); }

// When a ray is where a contour of a pair lets the other be.
INLINE float2 allowed_times(float3 times, u32 contour) {
  const u32 first_flag = times.z > 0 ? OTHER_IS_NOT_BELOW : OTHER_IS_NOT_ABOVE;
  return (float2)((contour & first_flag) != 0 ? times.x : -NEVER,
                  (contour & (CONTOUR_FLAGS - first_flag)) != 0 ? times.y : NEVER);
}

// `contour`, `times` and `inside` start as those of the pair's first, and become those of the sheet
// that the ray meets first during `ahead`. Returns the hit's flags.
INLINE u32 meet_pair(const LocalRay* ray, uint2 pair, float2 ahead, u32* contour, float3* times,
                     float2* inside) {
  const float3 other = contour_times(ray, pair.y);
  const float2 in_other = overlap(overlap(ahead, other.xy), allowed_times(*times, pair.x));
  const float2 in_first = overlap(*inside, allowed_times(other, pair.y));
  *inside = in_first;
  if (pair.y >= CONTOUR_FLAGS) return 0;  // a rim
  if (in_other.x <= in_other.y && (in_first.x > in_first.y || in_other.x < in_first.x)) {
    *contour = pair.y;
    *times = other;
    *inside = in_other;
  }
  const float alike = dot3(unit(contour_vector(pair.x)), unit(contour_vector(pair.y)));
  return fabs(alike) < CREASE_COSINE ? HIT_AT_CREASE : 0;
}

// After Wellons, "Prospecting for Hash Functions", 2018.
INLINE u32 mixed(u32 x) {
  x = (x ^ x >> 16) * 0x7FEB352DU;
  x = (x ^ x >> 15) * 0x846CA68BU;
  return x ^ x >> 16;
}

// The corner of a hit's voxel that the ray's direction points away from, mirrored.
INLINE float3 hit_corner(const Rays* rays, u32 lane) {
  return as_float3(as_uint3(vector_in(rays->position, lane)) & ~0U << UINT_IN(rays->shift, lane));
}

// It depends on the ray and its voxel alone, so a ray that is resumed decides alike.
INLINE u32 hash_of_hit(const Rays* rays, u32 lane) {
  const uint3 bits = (as_uint3(hit_corner(rays, lane)) * 0x9E3779B1U ^
                      as_uint3(vector_in(rays->time_at_cell, lane))) +
                     (as_uint3(vector_in(rays->cell, lane)) * 0x85EBCA77U ^
                      as_uint3(vector_in(rays->rate, lane)) << 7);
  return mixed(mixed(mixed(bits.x) + bits.y) + bits.z);
}

// Clutter stops a ray by chance, in proportion to its way through the contour.
INLINE bool meet_clutter(const LocalRay* ray, float units_per_voxel, float2 in_voxel, u32 random,
                         ContourHit* hit) {
  const LocalRay exact = {ray->start, ray->velocity, 0};
  const float2 inside = overlap(in_voxel, contour_times(&exact, hit->contour).xy);
  const float3 normal = contour_vector(hit->contour);
  const float speed = dot3(normal, ray->velocity);
  const float along = speed * speed / dot3(normal, normal);
  const float2 density = {coverage_density(hit->coverage), coverage_density(hit->coverage >> 8)};
  const float rate =
      sqrt(fma(density.x * density.x, along,
               density.y * density.y * max(dot3(ray->velocity, ray->velocity) - along, 0.0f)));
  hit->t = inside.x + (float)(random >> 8) * 0x1p-24f * units_per_voxel / rate;
  // Rays leave a flat net from its side, and foliage from within.
  hit->entry = fma(hit->t - hit->entry, min(density.y / density.x, 1.0f), hit->entry);
  return hit->t < inside.y;
}

// `t` is when the ray enters the voxel at `bit`.
INLINE bool meet_contours(const OctreeView* octree, const Rays* rays, u32 lane, u32 bit, float t,
                          ContourHit* hit) {
  const u32 shift = HAS_LOD ? UINT_IN(rays->shift, lane) : 0;
  const float size = power_of_two(shift);
  const float per_size = as_float(0x7F000000U - as_uint(size));
  const uint3 position = as_uint3(vector_in(rays->position, lane));
  const float3 cell = vector_in(rays->cell, lane);
  const float3 signs = vector_in(rays->signs, lane);
  const float3 speed = vector_in(rays->lagging_speed, lane) * (1 + LAG);
  const float3 time_at_cell = vector_in(rays->time_at_cell, lane);
  const float3 centre = as_float3((position & ~0U << (shift + 2)) | 2U << shift);
  LocalRay ray = {signs * fma(t - time_at_cell, speed, cell - centre) * per_size,
                  signs * speed * per_size, t * (2 * LAG) * per_size};
  const float3 far_corner = as_float3(position & ~0U << shift) + size;
  const float2 in_voxel = {
      0, max(min3(fma(far_corner - cell, vector_in(rays->rate, lane), time_at_cell)) - t, 0.0f)};

  Leaf leaf;
  find_leaf(octree, rays, lane, &leaf);
  hit->contour = cell_contour(leaf.page, leaf.cell);
  float3 times = contour_times(&ray, hit->contour);
  float2 inside = overlap(in_voxel, times.xy);
  hit->passed = times.y < in_voxel.y ? 2 : 0;
  if (inside.x > inside.y) return false;
  u32 flags = 0;
  float units_per_voxel = 1;
  if (surface_kind(hit->contour) != SURFACE_WHOLE) {
    const __global u8* detail = find_detail(leaf.page, leaf.cell);
    const uint2 pair = as_uint2(child_contours(hit->contour, detail, leaf.mask, bit));
    const u32 part = part_shift(hit->contour, detail, bit);
    const float3 part_corner = convert_float3((uint3)(bit, bit >> 2, bit >> 4) & (3U << part & 3));
    units_per_voxel = (float)(4U >> part);
    ray.start = fma(ray.start + 2 - part_corner, units_per_voxel, -2.0f);
    ray.velocity *= units_per_voxel;
    ray.margin *= units_per_voxel;
    const float2 ahead = {inside.x, times.y};
    hit->contour = pair.x;
    times = contour_times(&ray, pair.x);
    inside = overlap(ahead, times.xy);
    if (pair.y != NO_CONTOUR) flags = meet_pair(&ray, pair, ahead, &hit->contour, &times, &inside);
    if (inside.x > inside.y) hit->passed = max(hit->passed, part);
    inside.y = min(inside.y, in_voxel.y);
    if (inside.x > inside.y) return false;
  }

  const bool is_cube = hit->contour == CONTOUR_OF_CUBES;
  const float half_width = contour_half(hit->contour);
  const float rate = 1.0f / fabs(times.z);
  const float depth = (min(half_width, DEEPEST_HIT * units_per_voxel) + ray.margin) * rate;
  if (!is_cube)
    hit->contour = (hit->contour & ~CONTOUR_FLAGS) | flags | (times.z < 0 ? HIT_FROM_ABOVE : 0);
  // The contours beside this one may lie higher by about its own thickness.
  const float above = times.x - min(half_width, MOST_STEP * units_per_voxel) * rate;
  hit->entry = is_cube ? 0 : clamp(above, inside.x - 4 * size, inside.x);
  hit->coverage = 0;
  if (HAS_LOD && shift > 0 && has_channel(octree->parameters.channels, CHANNEL_COVERAGE)) {
    CellChannels channels;
    find_channels(leaf.page, leaf.cell, RECORDS_WITH_CONTOURS, &channels);
    hit->coverage = child_value(leaf.page, &channels, leaf.mask, bit, CHANNEL_COVERAGE, 0);
  }
  if (hit->coverage == 0) {
    hit->t = is_cube ? 0 : clamp(times.x + depth, inside.x, inside.y + size);
  } else if (!meet_clutter(&ray, units_per_voxel, in_voxel, hash_of_hit(rays, lane), hit)) {
    return false;
  }
  hit->t += t;
  hit->entry = max(hit->entry + t, 0.0f);
  return true;
}
