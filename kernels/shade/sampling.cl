// Where a pixel's samples go. All depends on the pixel's place in its frame and on the seed alone.
//
// The samples of each pair of dimensions form a lattice: evenly spaced in one, and by the golden
// ratio in the other. Each pixel shifts it, and for each pair takes its points in another order.
#pragma once

#include "kernels/traverse/geometry.cl"

#define PI 3.14159265f

// After Wellons, "Prospecting for Hash Functions", 2018.
INLINE u32 mixed(u32 x) {
  x = (x ^ x >> 16) * 0x7FEB352DU;
  x = (x ^ x >> 15) * 0x846CA68BU;
  return x ^ x >> 16;
}

INLINE float2 lattice_point(const __constant Tile* tile, u32 index, uint2 shift) {
  const uint2 turns = (uint2)(tile->sample_spacing, 0x9E3779B9U) * index + shift;
  return convert_float2(turns >> 8) * 0x1p-24f;
}

// The first sample is the pixel's centre.
INLINE float2 point_in_pixel(const __constant Tile* tile, u32 sample) {
  return lattice_point(tile, sample, (uint2)(0x80000000U));
}

// A permutation of the numbers below `count`. Each step permutes those below a power of two, and
// is repeated until it lands on one of ours (Kensler, "Correlated Multi-Jittered Sampling", 2013).
INLINE u32 shuffled(u32 index, u32 count, u32 key) {
  const u32 bits = 32 - clz(count - 1);
  const u32 mask = (1U << bits) - 1;
  do {
    index = ((index ^ key) * 0x2C1B3C6DU + (key >> 12)) & mask;
    index = ((index ^ index >> (bits + 1) / 2) * (key >> 19 | 1)) & mask;
    index ^= index >> (bits + 1) / 2;
  } while (index >= count);
  return index;
}

typedef struct {
  const __constant Tile* tile;
  uint2 pixel;  // in the frame
  u32 sample;
} Sampler;

// The first pairs' shifts step evenly from pixel to pixel (Roberts, 2018), which the eye averages
// better than it does chance.
#define DITHERED_PAIRS 1U

INLINE float2 sample_pair(const Sampler* sampler, u32 pair) {
  const __constant Tile* tile = sampler->tile;
  const u32 frame_key = (tile->seed + 1) * 0x9E3779B1U + pair * 0x85EBCA77U;
  const u32 key = mixed((sampler->pixel.y << 16 | sampler->pixel.x) ^ frame_key);
  const uint2 dither = (uint2)(0xC13FA9A9U, 0x6A09E667U) * sampler->pixel.x +
                       (uint2)(0x91E10DA6U, 0xBB67AE85U) * sampler->pixel.y + frame_key;
  uint2 shift = pair < DITHERED_PAIRS ? dither : (uint2)(key, mixed(key));
  if (SHADING == SHADING_LIT && tile->blends_occlusion) {
    const uint2 in_square = sampler->pixel % OCCLUSION_SIDE;
    const u32 index =
        (in_square.x * 7 + in_square.y * OCCLUSION_SIDE) % (OCCLUSION_SIDE * OCCLUSION_SIDE);
    shift = (uint2)(0x10000000U, 0x9E3779B9U) * index + (uint2)(0x8000000U, frame_key);
  }
  return lattice_point(tile, shuffled(sampler->sample, tile->samples, key), shift);
}

// The cosine and sine of a fraction of a turn, within 0.0002: sincos() costs a CPU as much as a
// ray.
INLINE float2 on_circle(float turn) {
  const float2 from_peak = turn - (float2)(0.5f, 0.75f);
  const float2 x = 4 * fabs(from_peak < -0.5f ? from_peak + 1 : from_peak) - 1;
  return x * fma(fma(0.0718608f, x * x, -0.6421132f), x * x, 1.5703201f);
}

// Even in area.
INLINE float3 on_sphere(float2 random) {
  const float height = 1 - 2 * random.x;
  return (float3)(on_circle(random.y) * sqrt(max(1 - height * height, 0.0f)), height);
}

INLINE float3 unit(float3 v) { return v * rsqrt(dot3(v, v)); }

// With a density of cosine / PI. The sphere is a little small, so that the sum is never zero.
INLINE float3 diffuse_direction(float3 normal, float2 random) {
  return unit(fma(on_sphere(random), 0.999f, normal));
}
