// The kernels that draw a tile.

__kernel void trace_beams(SPACE_PARAMETERS, const Round round, const __constant Tile* tiles,
                          __global float* earliest_of_block) {
  // A page that only beams visit is not worth keeping.
  OPEN_SPACE(round.number, false);
  const u32 index = get_global_id(0);
  if (index >= round.block_count) return;
  const __constant Tile* tile = &tiles[round.tile_slot];
  const Beam beam = make_beam(&space, tile, round.first_block + index);
  earliest_of_block[index] = tile->has_beams ? trace_beam(&space, tile, &beam) : 0;
}

// The first work-items resume paths, up to a whole number of blocks. The others start pixels.
__kernel void render(SPACE_PARAMETERS, const Round round, const __constant Tile* tiles,
                     const __global float* earliest_of_block, __global u32* colors,
                     __global float* depths, const __global SavedPaths* resumed,
                     __global SavedPaths* suspended) {
  OPEN_SPACE(round.number, true);
  const u32 index = get_global_id(0);
  const u32 resumed_blocks = PAGED ? (round.resumed_paths + BLOCK_PIXELS - 1) / BLOCK_PIXELS : 0;
  const Outputs outputs = {&round, colors, depths, suspended};
  Path path;
  // The two calls are inlined apart, which spares new pixels the registers of a tile of their own.
  if (index / BLOCK_PIXELS < resumed_blocks) {
    if (index >= round.resumed_paths) return;
    restore_path(resumed, index, &path);
    run_path(&space, &tiles[path.tile_slot], &outputs, false, true, &path);
    return;
  }
  const u32 block = index / BLOCK_PIXELS - resumed_blocks;
  if (block >= round.block_count) return;
  const __constant Tile* tile = &tiles[round.tile_slot];
  const uint2 pixel = block_corner(tile, round.first_block + block) +
                      (uint2)(index, index / BLOCK_SIDE) % BLOCK_SIDE;
  if (pixel.x >= tile->size[0] || pixel.y >= tile->size[1]) return;
  path.light = path.sunlight = 0;
  path.pixel = pixel.y << 16 | pixel.x;
  path.tile_slot = round.tile_slot;
  path.sample = 0;
  path.earliest = earliest_of_block[block];
  const bool is_walking = start_camera_ray(&space, tile, &path);
  run_path(&space, tile, &outputs, true, is_walking, &path);
}
