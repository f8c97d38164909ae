// What a pixel leaves in the frame buffer.
#pragma once

#include "kernels/shade/lights.cl"
#include "kernels/traverse/camera.cl"

INLINE __global u32* place_in_plane(__global u32* frames, const __constant Tile* tile, u32 plane,
                                    u32 pixel, u32 words) {
  return frames + (plane + (point_of(pixel).y * tile->size[0] + point_of(pixel).x) * words);
}

INLINE void write_depth(__global u32* frames, const __constant Tile* tile, u32 pixel, float depth) {
  if (SHADING == SHADING_NONE || tile->depth_plane != NO_PLANE)
    *place_in_plane(frames, tile, tile->depth_plane, pixel, 1) = as_uint(depth);
}

// `albedo` has an alpha of 255 for a hit.
INLINE void write_gbuffer(__global u32* frames, const __constant Tile* tile, u32 pixel, u32 albedo,
                          float3 normal) {
  if (SHADING == SHADING_NONE || tile->gbuffer_plane == NO_PLANE) return;
  const uint3 steps = convert_uint3(fma(normal, (float)NORMAL_STEPS, NORMAL_STEPS + 0.5f));
  __global u32* words = place_in_plane(frames, tile, tile->gbuffer_plane, pixel, 2);
  words[0] = albedo;
  words[1] = (steps.z << NORMAL_BITS | steps.y) << NORMAL_BITS | steps.x;
}

// The light of a pixel's samples that hit, and their number.
typedef float4 Sums;

INLINE __global Sums* sums_of(__global u32* frames, const __constant Tile* tile, u32 pixel) {
  return (__global Sums*)place_in_plane(frames, tile, tile->sums_plane, pixel, 4);
}

INLINE Sums earlier_sums(__global u32* frames, const __constant Tile* tile, u32 pixel) {
  if (SHADING == SHADING_NONE || tile->first_sample == 0) return 0;
  return *(__global Sums*)place_in_plane(frames, tile, tile->earlier_sums_plane, pixel, 4);
}

INLINE void write_film(__global u32* frames, const __constant Tile* tile, u32 pixel, Sums sums) {
  if (tile->film_plane != NO_PLANE)
    *(__global Sums*)place_in_plane(frames, tile, tile->film_plane, pixel, 4) = sums;
}

INLINE float3 displayed(const __global LightingParameters* lighting, float3 light) {
  light *= lighting->exposure;
  return SHADING != SHADING_FLAT && lighting->has_tone_map ? tone_mapped(light) : light;
}

// The model is mapped before it is blended with what lies behind, or a bright one would have
// jagged edges.
INLINE void write_color(__global u32* frames, const __constant Tile* tile,
                        const __global LightingParameters* lighting, u32 pixel, Sums sums) {
  float4 color = 0;
  if (sums.w > 0) color = (float4)(displayed(lighting, sums.xyz / sums.w), 1);
  if (sums.w < (float)tile->samples) {
    float4 behind = *(const __global float4*)lighting->background;
    if (SHADING != SHADING_FLAT && lighting->shows_sky) {
      const float2 centre = image_point(tile, point_of(pixel), 0.5f);
      behind = (float4)(displayed(lighting, backdrop(lighting, camera_direction(tile, centre))), 1);
    }
    color = fma(color - behind, sums.w / (float)tile->samples, behind);
  }
  if (lighting->is_high_range) {
    vstore_half4(min(color, 65504.0f), 0,
                 (__global half*)place_in_plane(frames, tile, tile->color_plane, pixel, 2));
  } else {
    const u32 alpha = (u32)fma(color.w, 255.0f, 0.5f);
    *place_in_plane(frames, tile, tile->color_plane, pixel, 1) =
        to_srgb(alpha < 255 && color.w > 0 ? color.xyz / color.w : color.xyz) | alpha << 24;
  }
}
