// The kernels that draw tiles.

// A beam that tests more cells than this is likely at an outline, where rays go far. Such blocks
// are listed first, so that the launch does not end with a few of them.
#define HARD_BEAM_EFFORT 30U

__kernel void trace_beams(SPACE_PARAMETERS, const Round round, const __constant Tile* tiles,
                          __global BlockCounts* listed, __global BlockStart* starts) {
  // A page that only beams visit is not worth keeping.
  OPEN_SPACE(round.number, false);
  const u32 index = get_global_id(0);
  if (index >= round.block_count) return;
  const __constant Tile* tile = &tiles[round.tile_slot];
  const uint2 corner = block_corner(tile, round.first_block + index);
  const Beam beam = make_beam(&space, tile, corner);
  u32 effort = 0;
  const BlockStart start = {tile->has_beams ? trace_beam(&space, tile, &beam, &effort) : 0,
                            pack_pixel(round.tile_slot, corner)};
  if (effort > HARD_BEAM_EFFORT && start.earliest != NEVER) {
    starts[atomic_inc(&listed->hard)] = start;
  } else {
    starts[round.block_count - 1 - atomic_inc(&listed->easy)] = start;
  }
}

// The first tasks are paths to resume, up to a whole number of blocks. The others are new pixels.
__kernel void render(SPACE_PARAMETERS, const Round round, const __constant Tile* tiles,
                     __global BlockCounts* listed, const __global BlockStart* restrict starts,
                     __global u32* colors, __global float* depths,
                     const __global SavedPaths* resumed, __global SavedPaths* suspended) {
  const u32 first_pixel_task = PAGED ? (round.resumed_paths + BLOCK_PIXELS - 1) & -BLOCK_PIXELS : 0;
  SHARE_TASKS(first_pixel_task + round.block_count * BLOCK_PIXELS);
  OPEN_SPACE(round.number, true);
  if (get_global_id(0) == 0) listed->hard = listed->easy = 0;
  const Launch launch = {&round, tiles,           starts,    colors,
                         depths, resumed,         suspended, own_stacks(&space),
                         tasks,  first_pixel_task};
  Rays rays;
  clear_rays(&rays);
  Hits hits = {0, 0};
  Path paths[LANES] = {0};
  while (true) {
    FOR_LANES(lane, has_ended(&space, &rays))
    serve_lane(&space, &launch, &hits, &paths[lane], &rays, lane);
    if (!any_lane(rays.shift != RETIRED)) return;
    trace(&space, launch.stacks, UNTIL_ALL_END, &rays, &hits);
  }
}
