// The kernels that draw tiles.
#pragma once

#include "kernels/integrate/pixels.cl"
#include "kernels/traverse/beam.cl"

// A beam that tests more cells than this is likely at an outline, where rays go far. Such blocks
// are listed first, so that the launch does not end with a few of them.
#define HARD_BEAM_EFFORT 30U

// On a GPU, shading a few lanes costs as much as shading all, so they wait for each other.
#define RENDER_TURNS (LANES > 1 && SHADING >= SHADING_LIT ? TURNS_BETWEEN_REFILLS : UNTIL_ALL_END)

#if !QUERIES
__kernel void trace_beams(OCTREE_PARAMETERS, PARAMETERS(BEAM_ARGUMENTS)) {
  // A page that only beams visit is not worth keeping.
  OPEN_OCTREE(round.number, false);
  if (item_index() >= round.block_count) return;
  const u32 block = round.first_block + item_index();
  const u32 slot = block / round.blocks_per_slot;
  const __constant Tile* tile = &tiles[slot];
  const uint2 corner = block_corner(tile, block - slot * round.blocks_per_slot);
  const Beam beam = make_beam(&octree, tile, corner);
  u32 effort = 0;
  const bool has_beam = tile->has_beams && corner.y < tile->size[1];
  BlockStart start = {has_beam ? trace_beam(&octree, tile, &beam, &effort) : 0,
                      pack_pixel(slot, corner)};
  // A pass without samples only develops the film again.
  if (tile->first_sample == tile->end_sample) start.earliest = NEVER;
  if (effort > HARD_BEAM_EFFORT && start.earliest != NEVER) {
    starts[atomic_inc(&listed->hard)] = start;
  } else {
    starts[round.block_count - 1 - atomic_inc(&listed->easy)] = start;
  }
}

__kernel void render(OCTREE_PARAMETERS, PARAMETERS(RENDER_ARGUMENTS)) {
  const u32 first_pixel_task = PAGED ? (round.resumed_paths + BLOCK_PIXELS - 1) & -BLOCK_PIXELS : 0;
  SHARE_TASKS(&listed->runs_taken, first_pixel_task + round.block_count * BLOCK_PIXELS);
  OPEN_OCTREE_FOR_RAYS(round.number, true);
  if (get_global_id(0) == 0) listed->hard = listed->easy = 0;
  const Launch launch = {{tiles, lighting, frames}, &round, starts,          resumed, suspended,
                         own_stacks(&octree),       tasks,  first_pixel_task};
  Rays rays;
  clear_rays(&rays);
  Hits hits = {0};
  Path paths[LANES] = {0};
  while (true) {
    FOR_LANES(lane, has_ended(&octree, &rays)) {
      serve_lane(&octree, &launch, &hits, &paths[lane], &rays, lane);
    }
    if (!any_lane(rays.shift != RETIRED)) return;
    trace(&octree, launch.stacks, RENDER_TURNS, &rays, &hits);
  }
}
#endif
