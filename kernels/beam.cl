// Before a block's rays start, one beam finds a time before which none of them meets anything.
//
// The beam is a box that holds the point of every ray of the block at each time. It visits every
// cell that it overlaps sooner than the best time so far, and gives up on a cell, taking its time,
// when the cell is about its own width. Nothing is sampled, so no speck or wire is missed.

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

INLINE Beam make_beam(const Space* space, const __constant Tile* tile, u32 block) {
  const float half_side = BLOCK_SIDE / 2.0f;
  const float2 point = image_point(tile, block_corner(tile, block), half_side);
  const float3 offset = camera_offset(tile, point);
  const float3 direction = camera_direction(tile, point);
  const float3 origin_per_x = fabs(load3(tile->origin_per_x));
  const float3 origin_per_y = fabs(load3(tile->origin_per_y));
  // The small terms cover the rounding here and in the rays.
  const float3 magnitude = fabs(load3(tile->origin)) + fabs(load3(tile->origin_cell)) * 0x1p-2f +
                           origin_per_x * fabs(point.x) + origin_per_y * fabs(point.y);
  Beam beam;
  beam.signs = signs_of(direction);
  beam.cell = mirrored(space, beam.signs, load3(tile->origin_cell));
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

INLINE u64 swap_bits(u64 mask, u64 lower_halves, u32 distance) {
  return (mask & lower_halves) << distance | (mask >> distance & lower_halves);
}

// The mask with the children that the beam reaches first at the top.
INLINE u64 nearest_first(u64 mask, float3 signs) {
  if (signs.x > 0) mask = swap_bits(swap_bits(mask, 0x5555555555555555, 1), 0x3333333333333333, 2);
  if (signs.y > 0) mask = swap_bits(swap_bits(mask, 0x0F0F0F0F0F0F0F0F, 4), 0x00FF00FF00FF00FF, 8);
  if (signs.z > 0) mask = as_ulong(as_ushort4(mask).wzyx);
  return mask;
}

// The children, in the order of nearest_first(), in the box that the beam sweeps during `times`.
INLINE u64 swept_children(const Beam* beam, float3 corner, float size, float2 times) {
  const float3 back_speed = beam->speed - beam->radius_per_t;
  const float3 low = min(back_speed * times.x, back_speed * times.y) - beam->radius - corner;
  const float3 high = (beam->speed + beam->radius_per_t) * times.y + beam->radius - corner;
  const uint3 first = convert_uint3(clamp(low * (4 / size), 0.0f, 3.0f));
  const uint3 after = convert_uint3(clamp(high * (4 / size), 0.0f, 3.0f)) + 1;
  const u32 layer = ((16U >> first.x) - (16U >> after.x)) *
                    (((0x10000U >> 4 * first.y) - (0x10000U >> 4 * after.y)) & 0x1111U) * 0x10001U;
  return ((u64)layer << 32 | layer) & (~0UL >> 16 * first.z) & (~0UL << (64 - 16 * after.z));
}

// Returns NEVER if no ray of the beam hits. A cell whose page is absent counts as solid.
INLINE float trace_beam(const Space* space, const __constant Tile* tile, const Beam* beam) {
  Node nodes[MAX_ROOT_LEVEL + 1];
  u64 unvisited_of[MAX_ROOT_LEVEL + 1];
  const u32 flip = flip_of(beam->signs);
  u32 shift = root_shift(space);
  Node node = located(space, space->scene.root);
  uint3 node_corner = as_uint(GRID_BIAS);
  const float3 root_corner = (GRID_BIAS - beam->cell) - beam->offset;
  float best = tile->last_time;
  float2 in_root = beam_interval(beam, root_corner, 2 * half_root_size(space));
  in_root.y = min(in_root.y, best);
  if (in_root.x > in_root.y) return NEVER;
  u64 unvisited = nearest_first(node.mask, beam->signs) &
                  swept_children(beam, root_corner, 2 * half_root_size(space), in_root);
  while (true) {
    while (unvisited == 0) {
      shift += 2;
      if (shift > root_shift(space)) return best < tile->last_time ? best : NEVER;
      node = nodes[shift / 2];
      unvisited = unvisited_of[shift / 2];
      node_corner &= ~0U << (shift + 2);
    }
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
    if (tile->widest_leaf_shift > 2) {
      limit = detail_limit(
          tile, from_root_centre(space, beam->signs, as_float3(child_corner) + 0.5f * size));
    }
    // Leaves are left to the rays: they are most of the tree, and gain a few voxels at best.
    if (shift <= 2 || size < 4 * limit || !has_children_in_pool(node)) {
      best = times.x;
      continue;
    }
    const Node child =
        load_child(space, node, 2 * count_bits(node.mask << (bit ^ flip)) - 2, false);
    const float limit_inside = fma(size, tile->lod_size_per_depth * DEPTH_PER_DISTANCE / 2, limit);
    const float widest = max3(beam->radius + beam->radius_per_t * times.y);
    const float2 in_slab =
        slab_interval(child, size, beam->signs, -(corner + 0.5f * size), beam->speed,
                      widest + size * (4 * LAG) + (limit_inside > 4 ? limit_inside : 0));
    times = (float2)(max(times.x, in_slab.x), min(times.y, in_slab.y));
    if (times.x > times.y) continue;
    if (size <= SMALLEST_CELL_IN_RADII * radius) {
      best = times.x;
      continue;
    }
    nodes[shift / 2] = node;
    unvisited_of[shift / 2] = unvisited;
    node = located(space, child);
    node_corner = child_corner;
    unvisited = nearest_first(child.mask, beam->signs) & swept_children(beam, corner, size, times);
    shift -= 2;
  }
}
