// The walk through the tree, for rays of every kind. A ray descends to the cell that holds its
// position, steps over the largest empty cube there, and pops as far as the step's carries say
// (after Laine and Karras, "Efficient Sparse Voxel Octrees", 2010, with 64 children a node). Every
// turn raises a whole coordinate or descends a level, so the walk ends.
//
// A position is a float whose low bits are the voxel's number (see geometry.cl). Each level of the
// tree owns two of those bits on each axis, and `shift` tells which two belong to the present node:
//
//   ... | the node's place in its parent | its child: bits shift+1, shift | inside that child
#pragma once

#include "kernels/traverse/contours.cl"

// The rays' ancestors, from level 1 to one past the root's. They follow the table of chunks in
// local memory, where it costs nothing that neighbouring rays are at different levels.
typedef struct {
  __local u8* memory;
  u32 own_offset;
  u32 bytes_per_shift;
} Stacks;

INLINE Stacks own_stacks(const OctreeView* octree) {
  const u32 level_bytes = (u32)(get_local_size(0) * LANES * sizeof(Node));
  const u32 in_level = (u32)(get_local_id(0) * LANES * sizeof(Node));
  const Stacks stacks = {(__local u8*)octree->chunks, CHUNK_TABLE_BYTES + in_level - level_bytes,
                         level_bytes / 2};
  return stacks;
}

INLINE __local ulong2* ancestor(Stacks stacks, u32 lane, u32 shift) {
  return (__local ulong2*)(stacks.memory + (shift * stacks.bytes_per_shift + stacks.own_offset)) +
         lane;
}

INLINE Flags is_walking(const OctreeView* octree, const Rays* rays) {
  return rays->shift <= root_shift(octree);
}

// The child that holds a ray's position. It is counted from the mask's top bit, so that shifting
// the mask left by that count puts the child's bit into the sign, and leaves below it exactly the
// children that are stored before it. OpenCL takes a shift's count modulo the width, so the same
// count serves a 32-bit half.
typedef struct {
  Uints from_top;  // 63 less its bit
  Uints word;      // the half of the mask that it is in
  Flags is_set;
} Probe;

// The position's two bits of each axis give the index x + 4y + 16z in mirrored space. One XOR then
// undoes the mirroring and counts from the top.
INLINE void probe(const Rays* rays, Probe* child) {
  Uints index = 0;
  FOR_AXES(axis) index += (as_uints(rays->position[axis]) & (Uints)(3) << rays->shift) << 2 * axis;
  child->from_top = index >> rays->shift ^ rays->flip;
  child->word = (child->from_top & 32) != 0 ? rays->node.mask[0] : rays->node.mask[1];
  child->is_set = as_ints(child->word << child->from_top) < 0;
}

// Returns the shift of the empty cube to step over: a child, or the 2x2x2 octant of the node that
// holds it if all of that is empty. An octant lies in one half of the mask, whose bits are, from
// the top:
//
//   upper z: y=3  y=2  y=1  y=0    lower z: y=3  y=2  y=1  y=0      four bits of x each
//            1100 1100 0000 0000            1100 1100 0000 0000  =  0xCC00CC00
//
// That is the octant of high x and y. `from_top & 10` keeps the high bit of x (2) and of y (8),
// which is how far any other octant lies below it.
INLINE Uints empty_cube_shift(const Rays* rays, const Probe* child) {
  return (child->word << (child->from_top & 10) & 0xCC00CC00U) == 0 ? rays->shift + 1 : rays->shift;
}

// Makes an inner node ready for descents, and for a later return to it.
INLINE void enter(const OctreeView* octree, Stacks stacks, Node node, u32 shift, Rays* rays,
                  u32 lane) {
  node = translate_link(octree, node);
  *ancestor(stacks, lane, shift) = (ulong2)(node.mask, node.link_and_slab);
  put_node(&rays->node, lane, node);
}

// Whether the child that holds the position is a leaf, or is drawn as one.
INLINE bool is_child_leaf(const OctreeView* octree, const Rays* rays, u32 lane) {
  const u32 shift = UINT_IN(rays->shift, lane);
  if (!HAS_LOD || shift <= 2 || shift > UINT_IN(rays->lod.widest_leaf_shift, lane))
    return shift <= 2;
  const uint3 centre =
      (as_uint3(vector_in(rays->position, lane)) & ~0U << shift) | 1U << shift >> 1;
  return power_of_two(shift - 2) <
         lod_limit(rays->lod.tile[lane],
                   from_root_centre(octree, vector_in(rays->signs, lane), as_float3(centre)));
}

// With HAS_SURFACE, the lanes that arrive in a leaf get its contour.
INLINE void descend(const OctreeView* octree, Stacks stacks, Flags descends, const Probe* child,
                    bool may_be_leaf, Rays* rays, Uints* contours) {
  FOR_LANES(lane, descends) {
    const Node parent = node_in(&rays->node, lane);
    const u32 shift = UINT_IN(rays->shift, lane);
    const u32 rank = count_bits(parent.mask << UINT_IN(child->from_top, lane)) - 1;
    bool as_leaf = may_be_leaf && is_child_leaf(octree, rays, lane);
    const u32 offset = rank * cell_words(!may_be_leaf || shift > 2);
    if (HAS_SURFACE && as_leaf) {
      const u32 cell = (word_in_page(parent.link_and_slab) + offset) >> (HAS_LOD && shift > 2);
      const u32 contour = cell_contour(pool_page(octree, parent.link_and_slab), cell);
      UINT_IN(*contours, lane) = contour;
      as_leaf = !HAS_LOD || shift <= 2 || surface_kind(contour) != SURFACE_BELOW;
    }
    const Node node = load_child(octree, parent, offset, as_leaf);
    if (as_leaf) {
      put_node(&rays->node, lane, node);
    } else {
      enter(octree, stacks, node, shift - 2, rays, lane);
    }
  }
  rays->shift = descends ? rays->shift - 2 : rays->shift;
}

// Advances, and climbs to the node that holds the new position. If no bit above the node's own two
// changed, that is the same node. Otherwise the highest bit that changed is one of the two that the
// ancestor owns, and `& 30` rounds its number down to that ancestor's shift.
INLINE void step_on(Stacks stacks, Flags moves, Uints shift, Floats until, Rays* rays) {
  if (!any_lane(moves)) return;
  const Uints changed = advance(moves, shift, until, rays);
  FOR_LANES(lane, changed >> rays->shift > 3) {
    const u32 holder_shift = (31 - clz(UINT_IN(changed, lane))) & 30;
    const ulong2 words = *ancestor(stacks, lane, holder_shift);
    const Node node = {words.x, words.y};
    put_node(&rays->node, lane, node);
    UINT_IN(rays->shift, lane) = holder_shift;
  }
}

INLINE Flags is_in_leaf(const Rays* rays) {
  return HAS_LOD ? slabs_of(&rays->node) == 0 : rays->shift == 0;
}

INLINE Flags lacks_children(const Rays* rays) {
  return (rays->node.link_and_slab[1] & (u32)(PAGED * LINK_ABSENT >> 32)) != 0;
}

// Out of the cube of 2^shift voxels around the position, but no later than `until`.
typedef struct {
  Uints shift;
  Floats until;
} Step;

// Descends into a set child, and plans the step in it: up to its slab or contour, or over an
// empty cube of a leaf that has none.
INLINE void visit_child(const OctreeView* octree, Stacks stacks, Flags descends, const Probe* child,
                        bool are_coherent, Rays* rays, Step* step) {
  if (!any_lane(descends)) return;
  Uints contours = 0;
  descend(octree, stacks, descends, child, true, rays, &contours);
  const Flags has_slab = HAS_SURFACE ? descends : descends && !is_in_leaf(rays);
  if (any_lane(has_slab))
    step->until = has_slab ? slab_entry(rays, is_in_leaf(rays), contours) : step->until;
  if (HAS_SURFACE) return;
  // Probing the leaf at once saves a turn. Among scattered rays, some lane would need it in nearly
  // every turn, and all others would wait.
  const Flags has_voxels = descends && is_in_leaf(rays);
  if (!are_coherent || !any_lane(has_voxels)) return;
  Probe voxel;
  probe(rays, &voxel);
  step->shift = has_voxels ? empty_cube_shift(rays, &voxel) : step->shift;
  step->until = has_voxels && !voxel.is_set ? NEVER : step->until;
  rays->shift = has_voxels && voxel.is_set ? rays->shift + IN_VOXEL : rays->shift;
}

// A turn descends once at most and steps once at most, which keeps neighbouring rays together.
INLINE void take_turn(const OctreeView* octree, Stacks stacks, bool are_coherent, Rays* rays) {
  const Flags walks = LANES == 1 || is_walking(octree, rays);
  Probe child;
  probe(rays, &child);
  const Flags is_set = walks && child.is_set;
  Step step = {empty_cube_shift(rays, &child),
               walks && !is_set ? (Floats)(NEVER) : (Floats)(-NEVER)};
  if (any_lane(is_set)) {
    const Flags ends = is_set && (is_in_leaf(rays) || lacks_children(rays));
    const Uints ending = !PAGED || is_in_leaf(rays) ? (Uints)(IN_VOXEL) : (Uints)(AT_ABSENT_PAGE);
    if (any_lane(ends)) rays->shift = ends ? rays->shift + ending : rays->shift;
    visit_child(octree, stacks, is_set && !ends, &child, are_coherent, rays, &step);
  }
  step_on(stacks, step.until > rays->t, step.shift, step.until, rays);
  if (SHADING >= SHADING_LIT)
    rays->shift = walks && rays->t > rays->reach ? SHIFT_BITS : rays->shift;
}

// Takes the rays that have been aimed into the tree. They start near a surface, so on the way down
// slabs would cull little: only the last one is tested.
INLINE void begin_walks(const OctreeView* octree, Stacks stacks, Rays* rays) {
  Flags is_new = rays->shift == AIMED;
  if (!any_lane(is_new)) return;
  rays->shift = is_new ? SHIFT_BITS : rays->shift;
  is_new = reach_root(octree, is_new, rays) && is_new;
  if (!any_lane(is_new)) return;
  const Uints last_shift = HAS_LOD ? rays->lod.widest_leaf_shift : (Uints)(2);
  rays->shift = is_new ? root_shift(octree) : rays->shift;
  FOR_LANES(lane, is_new)
  enter(octree, stacks, octree->parameters.root, root_shift(octree), rays, lane);
  while (true) {
    Probe child;
    probe(rays, &child);
    const Flags descends =
        is_new && child.is_set && rays->shift > last_shift && !lacks_children(rays);
    if (!any_lane(descends)) break;
    descend(octree, stacks, descends, &child, false, rays, 0);
  }
  const Floats until = slab_entry(rays, 0, 0);
  step_on(stacks, is_new && until > rays->t, rays->shift + 2, until, rays);
}

// Stands for the ancestors that a resumed ray has lost. It ends the walk as an absent page does.
#define LOST_ANCESTOR (~0UL)

// Goes on from a node that holds a global link.
INLINE void resume_walk(const OctreeView* octree, Stacks stacks, Node node, u32 shift, Rays* rays,
                        u32 lane) {
  for (u32 above = shift + 2; above <= root_shift(octree); above += 2)
    *ancestor(stacks, lane, above) = LOST_ANCESTOR;
  enter(octree, stacks, node, shift, rays, lane);
  UINT_IN(rays->shift, lane) = shift;
}

typedef struct {
  Uints face_axis;
  Uints bit;  // of the voxel in its leaf
  // With HAS_SURFACE, as in ContourHit.
  Floats entry;
  Uints contour;
  Uints coverage;
} Hits;

// Checks the rays that stopped in the last turns. One that met a lost ancestor starts again at the
// root, and one that passes beside its voxel, or beside the surface there, steps over that.
INLINE void confirm_hits(const OctreeView* octree, Stacks stacks, Rays* rays, Hits* hits) {
  if (PAGED) {
    FOR_LANES(lane, ((rays->shift & AT_ABSENT_PAGE) != 0) &
                        ((rays->node.link_and_slab[0] & rays->node.link_and_slab[1]) == ~0U))
    resume_walk(octree, stacks, octree->parameters.root, root_shift(octree), rays, lane);
  }
  const Flags is_in_voxel = (rays->shift & IN_VOXEL) != 0;
  if (!any_lane(is_in_voxel)) return;
  rays->shift &= ~IN_VOXEL;
  const Uints shift = HAS_LOD ? rays->shift : (Uints)(0);
  Floats t;
  Uints face_axis;
  Flags is_hit = is_on_path(rays, shift, &t, &face_axis) && is_in_voxel;
  Probe child;
  probe(rays, &child);
  Uints step_shift = shift;
  if (HAS_SURFACE) {
    Uints has_met = 0;
    FOR_LANES(lane, is_hit) {
      ContourHit hit;
      if (!meet_contours(octree, rays, lane, ~UINT_IN(child.from_top, lane) & 63, FLOAT_IN(t, lane),
                         &hit)) {
        UINT_IN(step_shift, lane) += hit.passed;
        continue;
      }
      UINT_IN(has_met, lane) = 1;
      FLOAT_IN(t, lane) = hit.t;
      FLOAT_IN(hits->entry, lane) = hit.entry;
      UINT_IN(hits->contour, lane) = hit.contour;
      UINT_IN(hits->coverage, lane) = hit.coverage;
    }
    is_hit = has_met != 0;
  }
  hits->face_axis = is_hit ? face_axis : hits->face_axis;
  hits->bit = is_hit ? ~child.from_top & 63 : hits->bit;
  rays->t = is_hit ? t : rays->t;
  rays->shift = is_hit ? shift + HIT : rays->shift;
  step_on(stacks, is_in_voxel && !is_hit, step_shift, NEVER, rays);
}

#define UNTIL_ALL_END 0U
// Scattered rays differ much in length, so after this many turns the lanes that have ended get new
// rays.
#define TURNS_BETWEEN_REFILLS (LANES > 1 ? 6U : 12U)
// A ray that stops in a voxel may miss the surface there and go on. It waits only some turns for
// the others, or it would start its long way when they have ended theirs. Most such stops are near
// its origin, so the wait starts short and grows.
#define FIRST_WAIT_TURNS 3U
#define LONGEST_WAIT_TURNS 12U

// Walks the rays for up to `most_turns`. A ray that has ended is HIT, with its time in `t`; or
// AT_ABSENT_PAGE, that of its node's link; or it has missed.
INLINE void trace(const OctreeView* octree, Stacks stacks, u32 most_turns, Rays* rays, Hits* hits) {
  const bool is_bounded = most_turns != UNTIL_ALL_END;
  u32 turns = HAS_SURFACE && !is_bounded ? FIRST_WAIT_TURNS : most_turns;
  begin_walks(octree, stacks, rays);
  do {
#pragma unroll 1
    for (u32 turn = 0;
         any_lane(is_walking(octree, rays)) && (turns == UNTIL_ALL_END || turn < turns); ++turn)
      take_turn(octree, stacks, !is_bounded, rays);
    confirm_hits(octree, stacks, rays, hits);
    if (HAS_SURFACE && !is_bounded) turns = min(turns + FIRST_WAIT_TURNS, LONGEST_WAIT_TURNS);
  } while (!is_bounded && any_lane(is_walking(octree, rays)));
}

// The lanes that want a new ray.
INLINE Flags has_ended(const OctreeView* octree, const Rays* rays) {
  return !is_walking(octree, rays) && rays->shift != RETIRED;
}
