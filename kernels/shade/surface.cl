// From a hit to the surface there: its colour, its normal, and where rays leave it.
#pragma once

#include "kernels/shade/attributes.cl"

// Every normal faces the ray by at least this cosine.
#define LEAST_FACING 0.02f
// Voxels are blended from this many pixels wide, and wholly from one more.
#define BLENDED_PIXELS 2.0f
// A neighbour whose normal is over 37 degrees from the contour's belongs to another face.
#define LEAST_BLENDED_COSINE 0.8f

// How a hit's values are taken from the four columns of voxels around it.
typedef enum { NEAREST, BILINEAR, ONE_BY_CHANCE } Filter;

// In real axes and in voxels.
typedef struct {
  float3 corner;  // of the voxel: the one that the ray points away from, from the root's centre
  float3 from_corner;  // to where rays leave
  float3 normal;
  u32 color;
  u32 emission;
} SurfaceHit;

// A surface can be seen from either side, whichever way its stored normal points. On a plane, the
// open faces of its staircase of cubes and the ray both tell the side. The ray alone would darken
// the rims of round objects.
INLINE float3 normal_of_cube(float3 stored, float3 face, float3 view) {
  if (dot3(stored, stored) < 0.25f) return face;
  return unit(dot3(stored, fma(view, 1.5f, face)) < 0 ? -stored : stored);
}

// Either sheet of a crease is shaded by its own normal, unless the stored one is near that.
INLINE float3 normal_of_contour(float3 stored, float3 up, u32 contour) {
  const float alike = dot3(stored, up);
  if (fabs(alike) < ((contour & HIT_AT_CREASE) != 0 ? 0.97f : 0.1f)) return up;
  return unit(alike < 0 ? -stored : stored);
}

// One of the normals that the viewer sees in clutter, which is shaded as an ellipsoid.
INLINE float3 normal_of_clutter(u32 coverage, float3 up, float3 view, u32 random) {
  const float across = coverage_density(coverage >> 8);
  const float3 excess = up * (coverage_density(coverage) - across);
  const float3 stretched = unit(fma(view, across, excess * dot3(up, view)));
  const float3 seen =
      fma(on_sphere(fractions_of((uint2)(random << 16, random))), 0.999f, stretched);
  return unit(fma(seen, across, excess * dot3(up, seen)));
}

// How high above a hit a ray must start to be clear of the cells beside it, which may be of the
// next coarser level. Cubes form a staircase, unless their own faces are the surface.
INLINE float clearance_of(const __constant Tile* tile, float3 place, float size, float3 normal,
                          bool is_staircase) {
  const float limit = HAS_LOD ? 1.125f * lod_limit(tile, place) : 0;
  if (HAS_SURFACE) return limit > 4 ? 0.08f * limit : 0.01f;
  return fma(limit > 4      ? limit
             : is_staircase ? 1.0625f
                            : 0,
             dot3(fabs(normal), 1.0f), 0.01f * size);
}

// The values at a hit. `from_corner` leads to it, and `up` is the normal on the ray's side.
// ONE_BY_CHANCE takes the column that `random` picks, which over many samples is BILINEAR.
INLINE void filter_attributes(const OctreeView* octree, const Rays* rays, const Hits* hits,
                              u32 lane, Filter filter, float width, float2 random,
                              float3 from_corner, float3 up, float3 towards, bool wants_normal,
                              Attributes* attributes) {
  Leaf own;
  find_leaf(octree, rays, lane, &own);
  Neighbourhood around;
  float3 first = 0;
  float3 share = 0;
  if (filter != NEAREST) {
    find_neighbourhood(octree, rays, lane, from_corner, up, &around);
    first = floor(around.point - 0.5f);
    share = clamp(fma(around.point - first - 1, 1 / width, 0.5f), 0.0f, 1.0f);
    if (filter == ONE_BY_CHANCE)
      share = share > fma(around.w_axis.zxy, random.x, around.w_axis.yzx * random.y) ? 1.0f : 0.0f;
  }
  float3 color = 0;
  float3 emission = 0;
  float3 normal = 0;
#pragma unroll 1
  for (u32 tap = 0; tap < (filter == BILINEAR ? 4U : 1U); ++tap) {
    Leaf leaf = own;
    u32 bit = UINT_IN(hits->bit, lane);
    float weight = 1;
    if (filter != NEAREST) {
      const float3 corner =
          around.w_axis.zxy * (float)(tap & 1) + around.w_axis.yzx * (float)(tap >> 1);
      const float3 step = filter == BILINEAR ? corner : share;
      const float3 weights = max(fabs(1 - step - share), around.w_axis);
      weight = weights.x * weights.y * weights.z;
      if (weight == 0) continue;
      find_in_column(&around, first + step, &leaf, &bit);
    }
    load_attributes(octree, &leaf, bit, towards, wants_normal, attributes);
    if (filter == NEAREST) return;
    const float alike = dot3(attributes->normal, up);
    normal = fma(fabs(alike) > LEAST_BLENDED_COSINE ? attributes->normal * sign(alike) : up, weight,
                 normal);
    if (filter == ONE_BY_CHANCE) break;
    color = fma(bytes_of(attributes->color), weight, color);
    emission = fma(bytes_of(attributes->emission), weight, emission);
  }
  attributes->normal = normal;
  if (filter == ONE_BY_CHANCE) return;
  attributes->color = packed_bytes(color);
  attributes->emission = packed_bytes(emission);
}

// Rays leave from a point of the ray that came, a little before it met anything. So they start on
// its side of every wall, however near. `filter` applies where voxels are large in the image.
INLINE void find_surface(const OctreeView* octree, const __constant Tile* tile, const Rays* rays,
                         const Hits* hits, u32 lane, Filter filter, float2 random,
                         bool wants_normal, SurfaceHit* hit) {
  const float t = FLOAT_IN(rays->t, lane);
  const u32 shift = UINT_IN(rays->shift, lane) & SHIFT_BITS;
  const float size = power_of_two(shift);
  const float3 signs = vector_in(rays->signs, lane);
  const float3 direction = signs * vector_in(rays->lagging_speed, lane);
  const float3 view = -unit(direction);
  const float3 corner = hit_corner(rays, lane);
  const float3 to_origin = signs * (vector_in(rays->lagging_offset, lane) +
                                    ((vector_in(rays->cell, lane) - corner) + 0.5f));
  const u32 contour = HAS_SURFACE ? UINT_IN(hits->contour, lane) : CONTOUR_OF_CUBES;
  const bool is_cube = contour == CONTOUR_OF_CUBES;
  const float3 up =
      is_cube ? -signs * unit_along(UINT_IN(hits->face_axis, lane))
              : unit(contour_vector(contour)) * ((contour & HIT_FROM_ABOVE) != 0 ? 1.0f : -1.0f);
  const float pixel = max3(fabs(fma(load3(tile->direction_per_x), t, load3(tile->origin_per_x))));
  const float width = min(1 / pixel - BLENDED_PIXELS, 1.0f);
  Attributes attributes;
  filter_attributes(
      octree, rays, hits, lane, !is_cube && shift == 0 && width > 0 ? filter : NEAREST, width,
      random, fma(direction, t * (1 + LAG), to_origin), up,
      is_cube || (contour & HIT_AT_CREASE) != 0 ? view : up, wants_normal, &attributes);
  hit->color = attributes.color;
  hit->emission = attributes.emission;
  if (!wants_normal) return;

  hit->corner = from_root_centre(octree, signs, corner);
  float3 normal = is_cube ? normal_of_cube(HAS_SURFACE ? (float3)(0) : attributes.normal, up, view)
                          : normal_of_contour(attributes.normal, up, contour);
  const float lift = clearance_of(tile, hit->corner, size, normal,
                                  dot3(attributes.normal, attributes.normal) >= 0.25f);
  const float rise = max(-dot3(is_cube ? normal : up, direction), is_cube ? 0.04f : 0.02f);
  if (HAS_SURFACE && HAS_LOD && UINT_IN(hits->coverage, lane) != 0)
    normal =
        normal_of_clutter(UINT_IN(hits->coverage, lane), up, view, mixed(hash_of_hit(rays, lane)));
  hit->normal = unit(fma(view, max(LEAST_FACING - dot3(normal, view), 0.0f), normal));
  const float entry = HAS_SURFACE ? FLOAT_IN(hits->entry, lane) : t;
  // The last factor covers the rounding of a long ray.
  const float3 start =
      fma(direction, max(entry - lift / rise, 0.5f * entry) * (1 - LAG), to_origin);
  // So few bits that recall_ray() gives the same point back.
  hit->from_corner = rint(start * 0x1p16f) * 0x1p-16f;
}
