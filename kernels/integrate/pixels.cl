// Keeps a lane busy: with the next ray of its sample, the next sample of its pixel, or a new task.
#pragma once

#include "kernels/integrate/suspension.cl"

// The first tasks are paths to resume, up to a whole number of blocks. The others are new pixels.
typedef struct {
  RenderContext context;
  const Round* round;
  const __global BlockStart* starts;
  const __global u32* resumed;
  __global u32* suspended;
  Stacks stacks;
  Tasks tasks;
  u32 first_pixel_task;
} Launch;

INLINE void end_pixel(const RenderContext* context, const Path* path) {
  if (SHADING == SHADING_NONE) return;
  const __constant Tile* tile = tile_of(context, path);
  if (tile->end_sample < tile->samples || blends_occlusion(tile)) {
    *sums_of(context->frames, tile, path->pixel) = path->sums;
  } else {
    write_film(context->frames, tile, path->pixel, path->sums);
    write_color(context->frames, tile, context->lighting, path->pixel, path->sums);
  }
}

// Returns false if that was the last that this pass takes.
INLINE bool next_sample(const RenderContext* context, Path* path) {
  return SHADING != SHADING_NONE && ++path->sample < tile_of(context, path)->end_sample;
}

// Returns false if the pixel is outside its tile.
INLINE bool start_pixel(const Launch* launch, u32 task, Path* path) {
  const BlockStart start = launch->starts[(task - launch->first_pixel_task) / BLOCK_PIXELS];
  path->pixel = start.pixel + pack_pixel(0, (uint2)(task, task / BLOCK_SIDE) % BLOCK_SIDE);
  path->earliest = start.earliest;
  path->is_new = true;
  const __constant Tile* tile = tile_of(&launch->context, path);
  const uint2 point = point_of(path->pixel);
  const uint2 size = {tile->size[0], tile->size[1]};
  if (point.x >= size.x || point.y >= size.y) return false;
  path->sample = tile->first_sample;
  path->sums = earlier_sums(launch->context.frames, tile, path->pixel);
  return true;
}

typedef enum { NO_TASK, NEW_PIXEL, RESUMED_PATH } Work;

// Ends the path's pixel if it has one, and likewise new ones whose beams met nothing.
INLINE Work find_work(const OctreeView* octree, const Launch* launch, bool has_pixel, Path* path,
                      Rays* rays, u32 lane) {
  while (true) {
    if (has_pixel) end_pixel(&launch->context, path);
    u32 task = 0;
    if (!take_task(&launch->tasks, &task)) return NO_TASK;
    if (PAGED && task < launch->round->resumed_paths) {
      resume(octree, launch->stacks, launch->resumed, task, path, rays, lane);
      return RESUMED_PATH;
    }
    has_pixel = task >= launch->first_pixel_task && start_pixel(launch, task, path);
    if (has_pixel && path->earliest != NEVER) return NEW_PIXEL;
    if (has_pixel) miss_centre(&launch->context, path);
  }
}

INLINE void serve_lane(const OctreeView* octree, const Launch* launch, const Hits* hits, Path* path,
                       Rays* rays, u32 lane) {
  const RenderContext* context = &launch->context;
  Ray ray;
  bool has_pixel = UINT_IN(rays->shift, lane) != UNUSED;
#if PAGED
  if (UINT_IN(rays->shift, lane) & AT_ABSENT_PAGE) {
    suspend(octree, launch->round, path, rays, lane, launch->suspended);
    has_pixel = false;
  }
#endif
  Work work = NEW_PIXEL;
  if (!has_pixel || !end_ray(octree, context, rays, hits, lane, path, &ray)) {
    if (!has_pixel || !next_sample(context, path))
      work = find_work(octree, launch, has_pixel, path, rays, lane);
    if (work == NO_TASK) {
      UINT_IN(rays->shift, lane) = RETIRED;
      return;
    }
    if (work == NEW_PIXEL) make_camera_ray(tile_of(context, path), path, &ray);
  }
  if (work == NEW_PIXEL) aim(octree, &ray, rays, lane);
  set_lod_limits(octree, tile_of(context, path), rays, lane);
  FLOAT_IN(rays->reach, lane) = reach_of(context, path);
}
