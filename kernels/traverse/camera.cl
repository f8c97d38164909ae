// From points of the image to rays.
#pragma once

#include "kernels/traverse/geometry.cl"

INLINE uint2 point_in_frame(const __constant Tile* tile, uint2 pixel) {
  return pixel + (uint2)(tile->corner[0], tile->corner[1]);
}

// In pixels from the principal point of an ideal lens, so that a ray does not depend on its tile.
INLINE float2 image_point(const __constant Tile* tile, uint2 pixel, float2 within_pixel) {
  const float2 centre = {tile->frame_centre[0], tile->frame_centre[1]};
  const float2 point = (convert_float2(point_in_frame(tile, pixel)) - centre) + within_pixel;
  if (!HAS_LENS) return point;
  const Distortion lens = tile->distortion;
  const float2 focal = {lens.focal[0], lens.focal[1]};
  float x = point.x / focal.x;
  float y = point.y / focal.y;
  undistort(&lens, &x, &y);
  return clamp((float2)(x, y), -lens.widest, lens.widest) * focal;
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

// Blocks go down the columns of a band, band by band, so that neighbours in a launch are near each
// other in the image. A tile that is smaller than its slot has the spare blocks below it.
#define BAND_BLOCKS 4U

INLINE uint2 block_corner(const __constant Tile* tile, u32 block) {
  const uint2 count = ((uint2)(tile->size[0], tile->size[1]) + BLOCK_SIDE - 1) / BLOCK_SIDE;
  if (block >= count.x * count.y) return (uint2)(0, count.y * BLOCK_SIDE);
  const u32 top = block / (count.x * BAND_BLOCKS) * BAND_BLOCKS;
  const u32 in_band = block - top * count.x;
  const u32 height = min(count.y - top, BAND_BLOCKS);
  const u32 column = in_band / height;
  return (uint2)(column, top + in_band - column * height) * BLOCK_SIDE;
}

// A pixel's place in its tile, and the tile's slot, in one word.
INLINE u32 pack_pixel(u32 tile_slot, uint2 point) {
  return (tile_slot << TILE_SIDE_BITS | point.y) << TILE_SIDE_BITS | point.x;
}
INLINE u32 slot_of(u32 pixel) { return pixel >> 2 * TILE_SIDE_BITS; }
INLINE uint2 point_of(u32 pixel) {
  return (uint2)(pixel, pixel >> TILE_SIDE_BITS) & ((1U << TILE_SIDE_BITS) - 1);
}
