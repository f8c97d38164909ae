// The walk of one ray through the tree, for rays of every kind. It descends to the cell that holds
// its position, steps over the largest empty cube there, and pops as far as the step's carries say
// (after Laine and Karras, "Efficient Sparse Voxel Octrees", 2010, with 64 children a node).
//
// A ray's cells are defined by crossing_times() alone: it crosses planes in the order of their
// times, one at a time, and on a tie X before Y before Z. So each cell shares a face with the last,
// and no ray slips between voxels that meet at an edge. A position estimated from a time may lag
// behind that path but never leads it, and is_on_path() rejects what a lagging one runs into. The
// hit is therefore the same from wherever the walk started or was resumed. Every step raises a
// whole coordinate or descends a level, so the walk ends.

// More than the relative error of a division, which may be 2.5 ulp, and the roundings after it.
#define LAG 0x1p-20f

typedef struct {
  float3 cell;  // that of the origin, mirrored
  float3 rate;  // time per voxel
  float3 time_at_cell;
  float3 lagging_speed;
  float3 lagging_offset;  // less one half, since adding to a coordinate rounds to nearest
  float3 signs;
} Ray;

typedef struct {
  float3 position;
  Node node;
  float t;
  u32 shift;  // the node's children are 2^shift voxels wide
} Walk;

typedef enum { MISSED, HIT, PAGE_ABSENT } Outcome;

typedef struct {
  float t;
  u32 axis;       // of the face that the ray entered
  float3 corner;  // mirrored
  float size;
} Hit;

INLINE Ray make_ray(const Space* space, float3 cell, float3 offset, float3 direction) {
  Ray ray;
  ray.signs = signs_of(direction);
  const float3 speed = max(fabs(direction), LEAST_SPEED);
  const float3 whole = floor(ray.signs * offset);
  const float3 fraction = min(ray.signs * offset - whole, 1 - 0x1p-22f);
  ray.cell = mirrored(space, ray.signs, cell) + whole;
  ray.rate = 1.0f / speed;
  ray.time_at_cell = -fraction * ray.rate;
  ray.lagging_speed = speed * (1 - LAG);
  ray.lagging_offset = fraction - (0.5f + LAG);
  return ray;
}

INLINE float3 crossing_times(const Ray* ray, float3 planes) {
  return fma(planes - ray->cell, ray->rate, ray->time_at_cell);
}

INLINE float3 travel(const Ray* ray, float t) {
  return fma((float3)(t), ray->lagging_speed, ray->lagging_offset);
}

INLINE float3 cell_corner(float3 position, u32 shift) {
  return as_float3(as_uint3(position) & (~0U << shift));
}

// For a shift above 0.
INLINE float3 cell_centre(float3 position, u32 shift) {
  return as_float3(as_uint3(cell_corner(position, shift)) | 1U << shift >> 1);
}

// Of the child that holds `position`: 63 less its bit.
INLINE u32 child_from_top(float3 position, u32 shift, u32 flip) {
  const uint3 bits = as_uint3(position) & (3U << shift);
  return ((bits.x + 4 * bits.y + 16 * bits.z) >> shift) ^ flip;
}

// The ray must meet nothing before `earliest`. Returns false if it passes by the root.
INLINE bool start_walk(const Space* space, const Ray* ray, float earliest, Walk* walk) {
  walk->t = max(earliest, max3(crossing_times(ray, GRID_BIAS)));
  walk->position = max(travel(ray, walk->t) + ray->cell, max(ray->cell, GRID_BIAS));
  walk->node = space->scene.root;
  walk->shift = root_shift(space);
  return max3(walk->position) < GRID_BIAS + 2 * half_root_size(space);
}

// Moves out of the cube of 2^shift voxels around the position, or up to `until` if that is sooner.
// Returns the bits of the position that changed.
INLINE u32 advance(const Ray* ray, Walk* walk, u32 shift, float until) {
  const float3 from = walk->position;
  const float3 planes = as_float3(as_uint3(from) | ~(~0U << shift)) + 1.0f;
  const float3 times = crossing_times(ray, planes);
  walk->t = min(min3(times), until);
  float3 to = max(from, travel(ray, walk->t) + ray->cell);
  const bool crosses_x = times.x == walk->t;
  const bool crosses_y = !crosses_x & (times.y == walk->t);
  const bool crosses_z = !crosses_x & !crosses_y & (times.z == walk->t);
  to = (float3)(crosses_x ? planes.x : to.x, crosses_y ? planes.y : to.y,
                crosses_z ? planes.z : to.z);
  walk->position = to;
  const uint3 changed = as_uint3(from) ^ as_uint3(to);
  return changed.x | changed.y | changed.z;
}

INLINE bool is_on_path(const Ray* ray, const Walk* walk, Hit* hit) {
  hit->corner = cell_corner(walk->position, walk->shift);
  hit->size = power_of_two(walk->shift);
  const float3 in = crossing_times(ray, hit->corner);
  const float3 out = crossing_times(ray, hit->corner + hit->size);
  hit->t = max(max3(in), 0.0f);
  hit->axis = in.z >= max(in.x, in.y) ? 2 : in.y >= in.x ? 1 : 0;
  return (in.x <= min(out.y, out.z)) & (in.y < out.x) & (in.y <= out.z) &
         (in.z < min(out.x, out.y));
}

// Climbs to the node that holds the new position. `stack` has the ancestors by level. Past the
// highest of them, the node is left undefined.
INLINE void ascend(Walk* walk, const Node* stack, u32 changed_bits) {
  if (changed_bits >> walk->shift < 4) return;
  walk->shift = (31 - clz(changed_bits)) & 30;
  walk->node = stack[walk->shift / 2];
}

// Where cells turn into leaves, as one ray needs to know it.
typedef struct {
  const __constant Tile* tile;  // unused at full detail
  u32 widest_leaf_shift;
  // No cell at some distance from the ray's origin has a higher limit than these give.
  float limit_at_origin;
  float limit_per_distance;
} Detail;

INLINE Detail detail_for(const Space* space, const __constant Tile* tile, const Ray* ray) {
  const Detail detail = {tile, tile->widest_leaf_shift,
                         detail_limit(tile, from_root_centre(space, ray->signs, ray->cell)),
                         tile->lod_size_per_depth * DEPTH_PER_DISTANCE};
  return detail;
}

// Whether the child that holds the position is a leaf, or is drawn as one.
INLINE bool is_child_leaf(const Space* space, const Detail* detail, const Ray* ray,
                          const Walk* walk) {
  if (walk->shift > detail->widest_leaf_shift) return false;
  if (walk->shift <= 2) return true;
  const float3 centre =
      from_root_centre(space, ray->signs, cell_centre(walk->position, walk->shift));
  return power_of_two(walk->shift - 2) < detail_limit(detail->tile, centre);
}

// When the ray enters the slab of the walk's node, or NEVER.
INLINE float slab_entry(const Detail* detail, const Ray* ray, const Walk* walk) {
  const float size = power_of_two(walk->shift + 2);
  const float3 from_centre =
      (ray->cell - cell_centre(walk->position, walk->shift + 2)) + (ray->lagging_offset + 0.5f);
  const float distance = size - min3(from_centre);
  const float limit = fma(distance, detail->limit_per_distance, detail->limit_at_origin);
  // The children of a node that is drawn as a leaf stick out of slabs. The rest covers the lag and
  // the rounding.
  const float margin = fma(distance, 4 * LAG, limit > 4 ? limit : 0);
  const float2 inside =
      slab_interval(walk->node, size, ray->signs, from_centre, ray->lagging_speed, margin);
  return inside.y < walk->t ? NEVER : inside.x;
}

// The node's mask, shifted so that the child at the position is on top.
typedef struct {
  u32 from_top;
  u64 mask;
} Probe;

INLINE Probe probe(const Walk* walk, u32 flip) {
  const u32 from_top = child_from_top(walk->position, walk->shift, flip);
  const Probe result = {from_top, walk->node.mask << from_top};
  return result;
}

INLINE bool is_set(Probe child) { return (int)(child.mask >> 32) < 0; }

// Each half of a node is as good as a level of the tree: its children are one test away.
INLINE u32 empty_cube_shift(const Walk* walk, Probe child) {
  const u32 half_mask = child.from_top & 32 ? (u32)walk->node.mask : (u32)(walk->node.mask >> 32);
  return walk->shift + ((half_mask << (child.from_top & 10) & 0xCC00CC00U) == 0 ? 1 : 0);
}

// Added to a walk's shift, these end its loop through the test that it makes anyway.
#define ENDED_IN_VOXEL 32U
#define ENDED_AT_ABSENT_PAGE 64U

INLINE void descend(const Space* space, Probe child, bool to_leaf, Walk* walk) {
  const u32 offset = (count_bits(child.mask) - 1) * cell_words(walk->shift > 2);
  walk->node = load_child(space, walk->node, offset, to_leaf);
  walk->shift -= 2;
}

// Makes the walk's inner node ready for descents, and for a later return to it.
INLINE void enter(const Space* space, Walk* walk, Node* stack) {
  stack[walk->shift / 2] = walk->node = located(space, walk->node);
}

// Out of the cube of 2^shift voxels around the position, but no later than `until`.
typedef struct {
  u32 shift;
  float until;
} Step;

// Descends into the set child at the position, unless the walk ends here. Sets the step that
// should follow, whose time is past if there is none.
INLINE void visit_child(const Space* space, const Detail* detail, const Ray* ray, Probe child,
                        Walk* walk, Node* stack, Step* step) {
  step->shift = walk->shift;
  step->until = -NEVER;
  if (is_leaf(walk->node)) {
    walk->shift += ENDED_IN_VOXEL;
  } else if (!has_children_in_pool(walk->node)) {
    walk->shift += ENDED_AT_ABSENT_PAGE;
  } else {
    const bool to_leaf = is_child_leaf(space, detail, ray, walk);
    descend(space, child, to_leaf, walk);
    if (to_leaf) {
      const Probe voxel = probe(walk, flip_of(ray->signs));
      step->shift = empty_cube_shift(walk, voxel);
      step->until = is_set(voxel) ? -NEVER : NEVER;
      walk->shift += is_set(voxel) ? ENDED_IN_VOXEL : 0;
    } else {
      step->until = slab_entry(detail, ray, walk);
      enter(space, walk, stack);
    }
  }
}

// Walks until the position is in a set child of a leaf, or outside the node of `top_shift`. A turn
// of the main loop descends once at most and steps once at most, which keeps a GPU's rays together.
INLINE void find_voxel(const Space* space, const Detail* detail, const Ray* ray, u32 top_shift,
                       Walk* walk, Node* stack) {
  const u32 flip = flip_of(ray->signs);
  // A ray starts near a surface, so slabs would cull little on its first way down.
  while ((int)(walk->shift > max(detail->widest_leaf_shift, 4U)) & (walk->shift <= top_shift) &
         has_children_in_pool(walk->node) & is_set(probe(walk, flip))) {
    descend(space, probe(walk, flip), false, walk);
    enter(space, walk, stack);
  }
  while (walk->shift <= top_shift) {
    const Probe child = probe(walk, flip);
    Step step = {empty_cube_shift(walk, child), NEVER};
    if (is_set(child)) visit_child(space, detail, ray, child, walk, stack, &step);
    if (step.until > walk->t) ascend(walk, stack, advance(ray, walk, step.shift, step.until));
  }
}

// After PAGE_ABSENT, the page is that of the walk's link, and the walk can go on from where it is.
// It then lacks its ancestors, and comes down from the root again when it needs them.
INLINE Outcome trace(const Space* space, const Detail* detail, const Ray* ray, bool may_be_resumed,
                     Walk* walk, Hit* hit) {
  Node stack[MAX_ROOT_LEVEL + 2];
  u32 top_shift = may_be_resumed ? walk->shift : root_shift(space);
  enter(space, walk, stack);
  while (true) {
    find_voxel(space, detail, ray, top_shift, walk, stack);
    const u32 ending = walk->shift & (ENDED_IN_VOXEL | ENDED_AT_ABSENT_PAGE);
    walk->shift -= ending;
    if (PAGED && ending == ENDED_AT_ABSENT_PAGE) {
      walk->node.link_and_slab -= LINK_ABSENT;
      return PAGE_ABSENT;
    }
    if (ending == ENDED_IN_VOXEL) {
      if (is_on_path(ray, walk, hit)) return HIT;
      ascend(walk, stack, advance(ray, walk, walk->shift, NEVER));
    } else {
      if (!may_be_resumed || walk->shift > root_shift(space)) return MISSED;
      walk->shift = top_shift = root_shift(space);
      walk->node = space->scene.root;
      enter(space, walk, stack);
    }
  }
}
