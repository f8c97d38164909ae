// Before a block's rays start, one beam finds a time before which none of them meets anything.
//
// The beam is a box that holds the point of every ray of the block at each time. It visits every
// cell that it overlaps sooner than the best time so far, and gives up on a cell, taking its time,
// when the cell is about its own width. Nothing is sampled, so no speck or wire is missed.
#pragma once

#include "kernels/traverse/camera.cl"
#include "kernels/traverse/rays.cl"

// Finer cells cost the beam more than they save the rays.
#define SMALLEST_CELL_IN_RADII 8.0f

typedef struct {
  float3 signs;
  float3 cell;  // mirrored; the rest is measured from it
  float3 offset;
  float3 speed;
  float3 radius;
  float3 radius_per_t;
  float3 front_rate;
  float3 back_rate;  // negative where the block's rays run both ways
} Beam;

INLINE Beam make_beam(const OctreeView* octree, const __constant Tile* tile, uint2 corner) {
  const float half_side = BLOCK_SIDE / 2.0f;
  const float2 point = image_point(tile, corner, half_side);
  const float3 offset = camera_offset(tile, point);
  const float3 direction = camera_direction(tile, point);
  const float3 origin_per_x = fabs(load3(tile->origin_per_x));
  const float3 origin_per_y = fabs(load3(tile->origin_per_y));
  // The small terms cover the rounding here and in the rays.
  const float3 magnitude = fabs(load3(tile->origin)) + fabs(load3(tile->origin_cell)) * 0x1p-2f +
                           origin_per_x * fabs(point.x) + origin_per_y * fabs(point.y);
  Beam beam;
  beam.signs = signs_of(direction);
  beam.cell = mirrored(octree, beam.signs, load3(tile->origin_cell));
  beam.offset = beam.signs * offset;
  beam.speed = fabs(direction);
  beam.radius = half_side * (origin_per_x + origin_per_y) + (magnitude * LAG + 0x1p-8f);
  beam.radius_per_t =
      half_side * (fabs(load3(tile->direction_per_x)) + fabs(load3(tile->direction_per_y))) +
      4 * LAG;
  const float3 back_speed = beam.speed - beam.radius_per_t;
  beam.front_rate = 1.0f / (beam.speed + beam.radius_per_t);
  beam.back_rate = 1.0f / (fabs(back_speed) < LEAST_SPEED ? LEAST_SPEED : back_speed);
  return beam;
}

// When the beam overlaps a cube, whose corner is measured from the beam's own origin.
INLINE float2 beam_interval(const Beam* beam, float3 corner, float size) {
  const float3 front = (corner - beam->radius) * beam->front_rate;
  const float3 back = (corner + size + beam->radius) * beam->back_rate;
  return (float2)(max(max3(beam->back_rate < 0 ? max(front, back) : front), 0.0f),
                  min3(beam->back_rate < 0 ? NEVER : back));
}

INLINE uint2 swap_bits(uint2 mask, u32 lower_halves, u32 distance) {
  return bitselect(mask << distance, mask >> distance, (uint2)(lower_halves));
}

// The mask with the children that the beam reaches first at the top: bit b goes to b ^ flip.
INLINE u64 nearest_first(u64 mask, u32 flip) {
  uint2 halves = flip & 32 ? as_uint2(mask).yx : as_uint2(mask);
  halves = swap_bits(swap_bits(halves, 0x55555555, flip & 1), 0x33333333, flip & 2);
  halves = swap_bits(swap_bits(halves, 0x0F0F0F0F, flip & 4), 0x00FF00FF, flip & 8);
  return as_ulong(swap_bits(halves, 0x0000FFFF, flip & 16));
}

// The nearest quarter of a cube, in the low bits, given 0 for the middle of the first and 1 for
// that of the last. Shifts ignore the other bits.
INLINE uint3 quarter_at(float3 thirds) {
  return as_uint3(fma(clamp(thirds, 0.0f, 1.0f), 3.0f, GRID_BIAS));
}

// The children, in the order of nearest_first(), in the box that the beam sweeps during `times`. A
// difference of two powers of two is a run of ones: one run along x, times one bit for each row of
// y, is a layer; that is repeated for all four z, and cut to their range.
INLINE u64 swept_children(const Beam* beam, float3 corner, float size, float2 times) {
  const float scale = (4.0f / 3) * (1 / size);
  const float3 back_speed = beam->speed - beam->radius_per_t;
  const float3 low = min(back_speed * times.x, back_speed * times.y) - (corner + beam->radius);
  const float3 high = fma(beam->speed + beam->radius_per_t, times.y, beam->radius - corner);
  // A thousandth of slack covers the rounding.
  const uint3 first = quarter_at(fma(low, scale, -1.001f / 6));
  const uint3 last = quarter_at(fma(high, scale, -0.999f / 6));
  const u32 layer = ((16U >> first.x) - (8U >> last.x)) *
                    (((0x10000U >> 4 * first.y) - (0x1000U >> 4 * last.y)) & 0x1111U) * 0x10001U;
  return upsample(layer, layer) & (~0UL >> 16 * first.z) & ~(0xFFFFFFFFFFFFUL >> 16 * last.z);
}

// Two boxes fit a slanted beam much better than one.
INLINE u64 children_to_visit(const Beam* beam, u64 mask, float3 corner, float size, float2 times) {
  const float middle = 0.5f * (times.x + times.y);
  return nearest_first(mask, flip_of(beam->signs)) &
         (swept_children(beam, corner, size, (float2)(times.x, middle)) |
          swept_children(beam, corner, size, (float2)(middle, times.y)));
}

// When the beam overlaps a node's slab, up to `last_time`. `limit` is the detail at the centre.
INLINE float2 beam_in_slab(const __constant Tile* tile, const Beam* beam, Node node, float3 corner,
                           float size, float last_time, float limit) {
  const float limit_inside = fma(size, tile->lod_size_per_depth * DEPTH_PER_DISTANCE / 2, limit);
  const float margin = max3(beam->radius + beam->radius_per_t * last_time) + size * (4 * LAG) +
                       (HAS_LOD && limit_inside > 4 ? limit_inside : 0);
  Floats signs[3];
  Floats to_centre[3];
  Floats speed[3];
  spread(beam->signs, signs);
  spread(corner + 0.5f * size, to_centre);
  spread(beam->speed, speed);
  Planes planes;
  unpack_slab(node_slab(node), &planes);
  const Interval inside = slab_interval(&planes, size, signs, to_centre, speed, margin * SLAB_NORM);
  return (float2)(FLOAT_IN(inside.first, 0), FLOAT_IN(inside.last, 0));
}

// Returns NEVER if no ray of the beam hits. A cell whose page is absent counts as solid. Adds the
// cells that it tested to `effort`.
INLINE float trace_beam(const OctreeView* octree, const __constant Tile* tile, const Beam* beam,
                        u32* effort) {
  Node nodes[MAX_ROOT_LEVEL + 1];
  u64 unvisited_of[MAX_ROOT_LEVEL + 1];
  const u32 flip = flip_of(beam->signs);
  u32 shift = root_shift(octree);
  Node node = translate_link(octree, octree->parameters.root);
  uint3 node_corner = as_uint(GRID_BIAS);
  const float3 root_corner = (GRID_BIAS - beam->cell) - beam->offset;
  const float last_time = tile->last_time;
  float best = last_time;
  float2 in_root = beam_interval(beam, root_corner, 2 * half_root_size(octree));
  in_root.y = min(in_root.y, best);
  if (in_root.x > in_root.y) return NEVER;
  u64 unvisited =
      children_to_visit(beam, node.mask, root_corner, 2 * half_root_size(octree), in_root);
  while (true) {
    while (unvisited == 0) {
      shift += 2;
      if (shift > root_shift(octree)) return best < last_time ? best : NEVER;
      node = nodes[shift / 2];
      unvisited = unvisited_of[shift / 2];
      node_corner &= ~0U << (shift + 2);
    }
    ++*effort;
    const u32 bit = (u32)clz(unvisited);
    unvisited ^= 0x8000000000000000 >> bit;
    const uint3 child_corner = node_corner | ((uint3)(bit, bit >> 2, bit >> 4) & 3) << shift;
    const float3 corner = (as_float3(child_corner) - beam->cell) - beam->offset;
    const float size = power_of_two(shift);
    float2 times = beam_interval(beam, corner, size);
    times.y = min(times.y, best);
    if (times.x > times.y) continue;

    const float radius = max3(beam->radius + beam->radius_per_t * min(times.y, times.x + 4 * size));
    float limit = 0;
    if (HAS_LOD) {
      limit = lod_limit(
          tile, from_root_centre(octree, beam->signs, as_float3(child_corner) + 0.5f * size));
    }
    // Leaves are left to the rays: they are most of the tree, and gain a few voxels at best.
    if (shift <= 2 || (HAS_LOD && size < 4 * limit) || !has_children_in_pool(node)) {
      best = times.x;
      continue;
    }
    const Node child =
        load_child(octree, node, 2 * count_bits(node.mask << (bit ^ flip)) - 2, false);
    const float2 in_slab = beam_in_slab(tile, beam, child, corner, size, times.y, limit);
    times = (float2)(max(times.x, in_slab.x), min(times.y, in_slab.y));
    if (times.x > times.y) continue;
    if (size <= SMALLEST_CELL_IN_RADII * radius) {
      best = times.x;
      continue;
    }
    nodes[shift / 2] = node;
    unvisited_of[shift / 2] = unvisited;
    node = translate_link(octree, child);
    node_corner = child_corner;
    unvisited = children_to_visit(beam, child.mask, corner, size, times);
    shift -= 2;
  }
}
