// The rays that a work-item is tracing, and how one moves through space.
//
// A ray's cells are defined by crossing_time() alone: it crosses planes in the order of their
// times, one at a time, and on a tie X before Y before Z. So each cell shares a face with the last,
// and no ray slips between voxels that meet at an edge. A position estimated from a time may lag
// behind that path but never leads it, and is_on_path() rejects what a lagging one runs into. The
// hit is therefore the same from wherever the walk started or was resumed.
#pragma once

#include "kernels/traverse/geometry.cl"

// More than the relative error of a division, which may be 2.5 ulp, and the roundings after it.
#define LAG 0x1p-20f

// A ray's state is added to its shift, so that one comparison tells whether it is walking. With a
// shift past the root's and no state, it has missed.
#define SHIFT_BITS 31U
#define AIMED 32U
#define IN_VOXEL 64U
#define HIT 128U
#define AT_ABSENT_PAGE 256U
#define UNUSED 512U
#define RETIRED 1024U

// Where cells turn into leaves. No cell at some distance from a ray's origin has a higher limit
// than limit_at_origin + distance * limit_per_distance.
typedef struct {
  const __constant Tile* tile[LANES];
  Uints widest_leaf_shift;
  Floats limit_at_origin;
  Floats limit_per_distance;
} LodLimits;

typedef struct {
  Floats cell[3];  // that of the origin, mirrored
  Floats rate[3];  // time per voxel
  Floats time_at_cell[3];
  Floats lagging_speed[3];
  Floats lagging_offset[3];  // less one half, since adding to a coordinate rounds to nearest
  Floats signs[3];
  Uints flip;
  Floats reach;  // with lit or path shading, a ray that gets this far counts as a miss
  LodLimits lod;

  Floats position[3];
  Floats t;
  Nodes node;
  Uints shift;  // the node's children are 2^shift voxels wide
} Rays;

// It starts at cell + offset, meets nothing before `earliest`, and no component of its direction
// passes 1.
typedef struct {
  float3 cell;
  float3 offset;
  float3 direction;
  float earliest;
} Ray;

INLINE void clear_rays(Rays* rays) {
  const Rays zeros = {0};
  *rays = zeros;
  rays->shift = UNUSED;
  rays->reach = NEVER;
}

INLINE void aim(const OctreeView* octree, const Ray* ray, Rays* rays, u32 lane) {
  const float3 signs = signs_of(ray->direction);
  const float3 speed = max(fabs(ray->direction), LEAST_SPEED);
  const float3 whole = floor(signs * ray->offset);
  const float3 fraction = min(signs * ray->offset - whole, 1 - 0x1p-22f);
  const float3 rate = 1.0f / speed;
  put_vector(rays->cell, lane, mirrored(octree, signs, ray->cell) + whole);
  put_vector(rays->rate, lane, rate);
  put_vector(rays->time_at_cell, lane, -fraction * rate);
  put_vector(rays->lagging_speed, lane, speed * (1 - LAG));
  put_vector(rays->lagging_offset, lane, fraction - (0.5f + LAG));
  put_vector(rays->signs, lane, signs);
  UINT_IN(rays->flip, lane) = flip_of(ray->direction);
  FLOAT_IN(rays->t, lane) = ray->earliest;
  UINT_IN(rays->shift, lane) = AIMED;
}

// What a lane was aimed with, but for rounding.
INLINE void recall_ray(const OctreeView* octree, const Rays* rays, u32 lane, Ray* ray) {
  const float3 signs = vector_in(rays->signs, lane);
  ray->cell = from_root_centre(octree, signs, vector_in(rays->cell, lane)) + half_root_size(octree);
  ray->offset = signs * (vector_in(rays->lagging_offset, lane) + (0.5f + LAG));
  ray->direction = signs * vector_in(rays->lagging_speed, lane);
}

// For a ray that has been aimed. Without HAS_LOD, every ray sees full detail.
INLINE void set_lod_limits(const OctreeView* octree, const __constant Tile* tile, Rays* rays,
                           u32 lane) {
  const float3 origin =
      from_root_centre(octree, vector_in(rays->signs, lane), vector_in(rays->cell, lane));
  LodLimits* lod = &rays->lod;
  lod->tile[lane] = tile;
  UINT_IN(lod->widest_leaf_shift, lane) = tile->widest_leaf_shift;
  FLOAT_IN(lod->limit_at_origin, lane) = lod_limit(tile, origin);
  FLOAT_IN(lod->limit_per_distance, lane) = tile->lod_size_per_depth * DEPTH_PER_DISTANCE;
}

INLINE Floats crossing_time(const Rays* rays, u32 axis, Floats plane) {
  return fma(plane - rays->cell[axis], rays->rate[axis], rays->time_at_cell[axis]);
}

INLINE Floats lagging_position(const Rays* rays, u32 axis, Floats t) {
  return fma(t, rays->lagging_speed[axis], rays->lagging_offset[axis]) + rays->cell[axis];
}

// The side that a ray enters by, of the cube of 2^shift voxels around its position.
INLINE Floats near_plane(const Rays* rays, u32 axis, Uints shift) {
  return as_floats(as_uints(rays->position[axis]) & ((Uints)(~0U) << shift));
}

INLINE Floats cube_size(Uints shift) { return as_floats((shift + 127) << 23); }

// Moves up to the root's planes. Returns whether the position is then inside the root.
INLINE Flags reach_root(const OctreeView* octree, Flags moves, Rays* rays) {
  Floats t = rays->t;
  FOR_AXES(axis) t = max(t, crossing_time(rays, axis, GRID_BIAS));
  rays->t = moves ? t : rays->t;
  FOR_AXES(axis) {
    const Floats to = max(lagging_position(rays, axis, t), max(rays->cell[axis], GRID_BIAS));
    rays->position[axis] = moves ? to : rays->position[axis];
  }
  return max(max(rays->position[0], rays->position[1]), rays->position[2]) <
         GRID_BIAS + 2 * half_root_size(octree);
}

// Moves out of the cube of 2^shift voxels around the position, or up to `until` if that is sooner.
// Setting the position's low `shift` bits gives the cube's last voxel on each axis, and the plane
// after it. Returns the bits from `shift` up that changed in the position.
INLINE Uints advance(Flags moves, Uints shift, Floats until, Rays* rays) {
  Uints lasts[3];
  Floats times[3];
  Floats t = until;
  FOR_AXES(axis) {
    lasts[axis] = as_uints(rays->position[axis]) | ~((Uints)(~0U) << shift);
    times[axis] = crossing_time(rays, axis, as_floats(lasts[axis]) + 1.0f);
    t = min(t, times[axis]);
  }
  rays->t = moves ? t : rays->t;
  Flags has_crossed = 0;
  Uints changed = 0;
  FOR_AXES(axis) {
    const Flags crosses = times[axis] == t && !has_crossed;
    const Floats from = rays->position[axis];
    const Floats lagging = max(from, lagging_position(rays, axis, t));
    const Floats to = crosses ? as_floats(lasts[axis]) + 1.0f : lagging;
    rays->position[axis] = moves ? to : from;
    changed |= lasts[axis] ^ as_uints(to);
    has_crossed = has_crossed || crosses;
  }
  return moves ? changed : 0;
}

// Whether a ray truly passes through the cube of 2^shift voxels around its position. Gives the time
// when it enters, and the axis of that face.
INLINE Flags is_on_path(const Rays* rays, Uints shift, Floats* t, Uints* face_axis) {
  Floats in[3];
  Floats out[3];
  FOR_AXES(axis) {
    in[axis] = crossing_time(rays, axis, near_plane(rays, axis, shift));
    out[axis] = crossing_time(rays, axis, near_plane(rays, axis, shift) + cube_size(shift));
  }
  *t = max(max(in[0], in[1]), max(in[2], 0.0f));
  *face_axis = in[2] >= max(in[0], in[1]) ? (Uints)(2) : in[1] >= in[0] ? (Uints)(1) : (Uints)(0);
  return in[0] <= min(out[1], out[2]) && in[1] < out[0] && in[1] <= out[2] &&
         in[2] < min(out[0], out[1]);
}

// When a ray enters the slab of its node, or the contour of its leaf, or NEVER.
INLINE Floats slab_entry(const Rays* rays, Flags has_contour, Uints contour) {
  Planes planes;
  unpack_slab(slabs_of(&rays->node), &planes);
  if (HAS_SURFACE) unpack_contour(has_contour, contour, &planes);
  const Uints shift = rays->shift + 2;
  const Floats size = cube_size(shift);
  Floats to_centre[3];
  FOR_AXES(axis) {
    const Floats centre =
        as_floats(as_uints(near_plane(rays, axis, shift)) | (Uints)(2) << rays->shift);
    to_centre[axis] =
        fma(rays->time_at_cell[axis], rays->lagging_speed[axis], centre - rays->cell[axis]);
  }
  // The margin covers the lag and the rounding, and the children of a node that is drawn as a leaf,
  // which stick out of slabs.
  const Floats distance = fma(size, 2.0f, rays->t);
  Floats margin = distance * (4 * LAG * SLAB_NORM);
  if (HAS_LOD) {
    const Floats limit = fma(distance, rays->lod.limit_per_distance, rays->lod.limit_at_origin);
    margin = fma(limit > 4 && !(HAS_SURFACE && has_contour) ? limit : 0, SLAB_NORM, margin);
  }
  const Interval inside =
      slab_interval(&planes, size, rays->signs, to_centre, rays->lagging_speed, margin);
  return inside.last < rays->t ? NEVER : inside.first;
}
