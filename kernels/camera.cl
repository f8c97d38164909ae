// From points of the image to rays.

// In pixels from the frame's centre, so that a pixel's ray does not depend on its tile.
INLINE float2 image_point(const __constant Tile* tile, uint2 pixel, float2 within_pixel) {
  const float2 corner = convert_float2(pixel + (uint2)(tile->corner[0], tile->corner[1]));
  return (corner - (float2)(tile->frame_centre[0], tile->frame_centre[1])) + within_pixel;
}

INLINE float3 on_plane(const __constant float* centre, const __constant float* per_x,
                       const __constant float* per_y, float2 point) {
  return fma(load3(per_x), point.x, fma(load3(per_y), point.y, load3(centre)));
}

INLINE float3 camera_offset(const __constant Tile* tile, float2 point) {
  return on_plane(tile->origin, tile->origin_per_x, tile->origin_per_y, point);
}

INLINE float3 camera_direction(const __constant Tile* tile, float2 point) {
  return on_plane(tile->direction, tile->direction_per_x, tile->direction_per_y, point);
}

INLINE uint2 block_corner(const __constant Tile* tile, u32 block) {
  const u32 per_row = (tile->size[0] + BLOCK_SIDE - 1) / BLOCK_SIDE;
  const u32 row = block / per_row;
  return (uint2)(block - row * per_row, row) * BLOCK_SIDE;
}

// The first sample is the pixel's centre. The others follow the plastic-number sequence (Roberts,
// 2018), from a place that the seed picks.
INLINE float2 sample_point(const __constant Tile* tile, u32 sample) {
  if (sample == 0) return 0.5f;
  const uint2 turns =
      (uint2)(0xC13FA9A9U, 0x91E10DA6U) * (sample + tile->seed * 0x9E3779B1U) + 0x80000000U;
  return convert_float2(turns >> 8) * 0x1p-24f;
}
