// What rays and beams share: mirrored coordinates, slabs and the level of detail.
//
// Both are mirrored about the root's centre so that they run towards +X, +Y and +Z. A coordinate
// is a float that holds GRID_BIAS plus a whole number of voxels. Floats of that size are one
// apart, so their low bits are the voxel's number and adding to them rounds to a voxel.
#pragma once

#include "kernels/traverse/lanes.cl"
#include "kernels/traverse/mapping.cl"

#define GRID_BIAS 0x1p23f
#define NEVER 0x1p125f
// Stands in for a direction's zeros, so that no infinity or NaN arises.
#define LEAST_SPEED 0x1p-60f

INLINE float max3(float3 v) { return max(max(v.x, v.y), v.z); }
INLINE float min3(float3 v) { return min(min(v.x, v.y), v.z); }
// The built-in dot() may be contracted differently wherever it is inlined.
INLINE float dot3(float3 a, float3 b) { return fma(a.x, b.x, fma(a.y, b.y, a.z * b.z)); }
INLINE float3 unit(float3 v) { return v * rsqrt(dot3(v, v)); }
INLINE float3 load3(const __constant float* v) { return (*(const __constant float4*)v).xyz; }
INLINE float power_of_two(u32 exponent) { return as_float((127 + exponent) << 23); }
INLINE u32 root_shift(const OctreeView* octree) { return 2 * octree->parameters.root_level & 30; }
INLINE float half_root_size(const OctreeView* octree) {
  return power_of_two(root_shift(octree) + 1);
}

// -1 on mirrored axes, 1 on the others. Either zero counts as positive.
INLINE float3 signs_of(float3 direction) {
  return (float3)(direction.x < 0 ? -1.0f : 1.0f, direction.y < 0 ? -1.0f : 1.0f,
                  direction.z < 0 ? -1.0f : 1.0f);
}

INLINE float3 mirrored(const OctreeView* octree, float3 signs, float3 point) {
  return fma(signs, point - half_root_size(octree), GRID_BIAS + half_root_size(octree));
}

INLINE float3 from_root_centre(const OctreeView* octree, float3 signs, float3 mirrored_point) {
  return signs * (mirrored_point - (GRID_BIAS + half_root_size(octree)));
}

// XOR with it turns a child's index in mirrored space into its distance from the top of the real
// mask. Mirroring an axis inverts its two bits, and counting from the top inverts all six, so the
// axes that are not mirrored end up inverted.
INLINE u32 flip_of(float3 direction) {
  return (direction.x < 0 ? 0 : 3) | (direction.y < 0 ? 0 : 12) | (direction.z < 0 ? 0 : 48);
}

typedef struct {
  Floats first;
  Floats last;
} Interval;

// A field of a slab as a float, less `zero`, without a shift or a conversion. The masked bits go
// into the mantissa of a power of two that is chosen so that their lowest is worth 1, and that is
// subtracted again.
INLINE Floats field_value(Uints slab, u32 field, float zero) {
  const float scale = power_of_two(23 - field * SLAB_FIELD_BITS);
  return as_floats((slab & SLAB_FIELD_MAX << field * SLAB_FIELD_BITS) | as_uint(scale)) -
         (scale + zero);
}

// Two parallel planes in a node. The normal's components add up to SLAB_NORM, without their signs.
typedef struct {
  Floats x;
  Floats y;
  Floats middle;  // in quarters of the node's side
  Floats half_width;
} Planes;

INLINE void unpack_slab(Uints slab, Planes* planes) {
  const Floats low = field_value(slab, 2, SLAB_NORM);
  const Floats high = field_value(slab >> 3 * SLAB_FIELD_BITS, 0, SLAB_NORM - 1);
  planes->x = field_value(slab, 0, SLAB_NORM);
  planes->y = field_value(slab, 1, SLAB_NORM);
  planes->middle = low + high;
  planes->half_width = high - low;
}

// As contours.h does it, for all lanes that are `chosen`.
INLINE void unpack_contour(Flags chosen, Uints contour, Planes* planes) {
  const float scale = (float)SLAB_NORM / CONTOUR_NORM;
  const Floats u = to_floats(contour & 255);
  const Floats v = to_floats(contour >> 8 & 255);
  const Floats root = to_floats((contour >> CONTOUR_HALF_SHIFT & CONTOUR_MOST_HALF) + 1);
  const Floats middle = (to_floats(contour >> 16 & 255) - 128) * ((float)SLAB_NORM / CONTOUR_STEPS);
  planes->x = chosen ? (u + v - CONTOUR_NORM) * scale : planes->x;
  planes->y = chosen ? (u - v) * scale : planes->y;
  planes->middle = chosen ? middle : planes->middle;
  planes->half_width = chosen ? root * root * (SLAB_NORM / 512.0f) : planes->half_width;
}

// When a line lies between the planes, widened by margin / SLAB_NORM voxels along every axis.
// `to_centre` leads from where the line is at 0 to the node's centre.
INLINE Interval slab_interval(const Planes* planes, Floats size, const Floats* signs,
                              const Floats* to_centre, const Floats* direction, Floats margin) {
  const Floats normal[3] = {planes->x, planes->y, SLAB_NORM - fabs(planes->x) - fabs(planes->y)};
  Floats to_middle = planes->middle * (size * 0.25f);
  Floats speed = 0;
  FOR_AXES(axis) {
    to_middle = fma(normal[axis] * signs[axis], to_centre[axis], to_middle);
    speed = fma(normal[axis] * signs[axis], direction[axis], speed);
  }
  // The tiny addend prevents a division by zero, and is too small to change any real speed.
  const Floats rate = 1.0f / (speed + 0x1.3p-70f);
  const Floats reach = fma(planes->half_width, size * 0.25f, margin) * fabs(rate);
  const Interval interval = {to_middle * rate - reach, to_middle * rate + reach};
  return interval;
}

// A cell whose children are smaller than this is drawn as a leaf. That depends on the cell and the
// camera alone, so that all rays of a frame meet one surface. Behind and beside the camera,
// distance takes over from depth.
INLINE float lod_limit(const __constant Tile* tile, float3 cell_from_root_centre) {
  const float3 from_eye = cell_from_root_centre - load3(tile->lod_eye);
  const float depth = max(dot3(from_eye, load3(tile->lod_forward)), 0.5f * max3(fabs(from_eye)));
  return fma(depth, tile->lod_size_per_depth, tile->lod_size);
}

// That depth changes by less than this times the distance along any one axis.
#define DEPTH_PER_DISTANCE 1.75f
