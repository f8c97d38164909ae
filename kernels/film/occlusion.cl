// With one sample, a pixel's one diffuse ray would make lit images grainy. So the pixels of each
// OCCLUSION_SIDE square take different directions, and once a tile is traced, each takes the mean
// over such a square of those that lie on its surface.
#pragma once

#include "kernels/film/film.cl"
#include "kernels/traverse/tasks.cl"

// It takes the place of the earlier sums, which one pass does not have.
typedef struct {
  u32 ambient[2];       // halves: the sky's light if nothing hid it
  float t;              // of the camera ray
  u32 normal_and_open;  // signed bytes, and above them how open the sky was; 0 for a miss
} Occlusion;

INLINE bool blends_occlusion(const __constant Tile* tile) {
  return SHADING == SHADING_LIT && tile->blends_occlusion;
}

INLINE __global Occlusion* occlusion_of(__global u32* frames, const __constant Tile* tile,
                                        u32 pixel) {
  return (__global Occlusion*)place_in_plane(frames, tile, tile->earlier_sums_plane, pixel, 4);
}

INLINE void write_occlusion(__global Occlusion* occlusion, float3 ambient, float3 normal,
                            float open) {
  vstore_half4((float4)(min(ambient, 65504.0f), 0), 0, (__global half*)occlusion->ambient);
  const char3 bytes = convert_char3(normal * 127);
  occlusion->normal_and_open = as_uint((char4)(bytes, 0)) | (u32)fma(open, 255.0f, 0.5f) << 24;
}

INLINE float blended_openness(__global u32* frames, const __constant Tile* tile, uint2 point) {
  const __global Occlusion* own = occlusion_of(frames, tile, pack_pixel(0, point));
  const float3 normal = convert_float3(as_char4(own->normal_and_open).xyz);
  // A floor that is seen at a grazing angle changes its depth by many pixels' widths in each.
  const float3 across = fma(load3(tile->direction_per_x), own->t, load3(tile->origin_per_x));
  const float nearness = fma(max3(fabs(across)), 24.0f, 2.0f);
  const uint2 first = max(point, OCCLUSION_LEAD) - OCCLUSION_LEAD;
  const uint2 end =
      min(point + (OCCLUSION_SIDE - OCCLUSION_LEAD), (uint2)(tile->size[0], tile->size[1]));
  u32 sum = 0;
  u32 count = 0;
  for (u32 y = first.y; y < end.y; ++y) {
    const __global Occlusion* row = occlusion_of(frames, tile, pack_pixel(0, (uint2)(0, y)));
    for (u32 x = first.x; x < end.x; ++x) {
      const u32 word = row[x].normal_and_open;
      const u32 is_alike =
          (u32)(dot3(normal, convert_float3(as_char4(word).xyz)) > 0.7f * 127 * 127) &
          (u32)(fabs(row[x].t - own->t) <= nearness);
      sum += is_alike * (word >> 24);
      count += is_alike;
    }
  }
  return (float)sum / (float)(255 * count);
}

#if SHADING == SHADING_LIT
__kernel void blend_occlusion(PARAMETERS(BLEND_ARGUMENTS)) {
  const u32 slot = item_index() / pixels_per_slot;
  if (slot >= slot_count) return;
  const __constant Tile* tile = &tiles[first_slot + slot];
  const u32 index = item_index() - slot * pixels_per_slot;
  const u32 row = index / tile->size[0];
  if (row >= tile->size[1]) return;
  const uint2 point = {index - row * tile->size[0], row};
  const u32 pixel = pack_pixel(0, point);
  Sums sums = *sums_of(frames, tile, pixel);
  if (sums.w > 0) {
    const float3 ambient =
        vload_half4(0, (__global half*)occlusion_of(frames, tile, pixel)->ambient).xyz;
    sums.xyz = fma(ambient, blended_openness(frames, tile, point), sums.xyz);
  }
  write_color(frames, tile, lighting, pixel, sums);
}
#endif
