// Where a pixel's samples go. All depends on the pixel's place in its frame and on the seed alone.
//
// The samples of each pair of dimensions form an extensible rank-1 lattice (Hickernell and others,
// 2000): the first 2^k are a whole lattice for every k, so no sample depends on how many follow it.
// Each pixel shifts the lattice, and for each pair takes its points in another order.
#pragma once

#include "kernels/traverse/contours.cl"

#define PI 3.14159265f

// Of all generators, it has the widest least spacing over the lattices of 8 to 16,384 points.
#define LATTICE_GENERATOR 1555U

// The sample's bits mirrored about the binary point, in 2^-32ths. Multiplying spreads a byte over
// copies, the masks pick one bit of each, and the last product gathers them in reverse.
INLINE u32 reversed_byte(u32 byte) {
  return (((byte * 0x0802U & 0x22110U) | (byte * 0x8020U & 0x88440U)) * 0x10101U >> 16) & 255;
}
INLINE u32 radical_inverse(u32 sample) {
  return reversed_byte(sample & 255) << 24 | reversed_byte(sample >> 8) << 16;
}

INLINE float2 fractions_of(uint2 turns) { return convert_float2(turns >> 8) * 0x1p-24f; }

// The first sample is the pixel's centre. A lattice from there would put others on its edges, so
// these step by the roots of 1/2 and 2/3, which cover an edge at any angle about as evenly.
INLINE float2 point_in_pixel(u32 sample) {
  return fractions_of((uint2)(0xB504F334U, 0xD105EB80U) * sample + 0x80000000U);
}

// It steps by the powers of the plastic number (Roberts, 2018), so it has nothing in common with
// the point in the pixel.
INLINE float2 point_for_filter(u32 sample, uint2 pixel) {
  return fractions_of((uint2)(0xC13FA9A9U, 0x91E10DA6U) * (sample + 7 * pixel.x + 29 * pixel.y));
}

// A permutation in which each bit depends only on those below it, and 0 stays 0. So it keeps every
// lattice whole, and changes only the order of its points (after Laine and Karras, 2011).
INLINE u32 shuffled(u32 fraction, u32 key) {
  fraction *= key | 1;
  fraction ^= fraction * (key >> 8 & ~1U);
  fraction *= key >> 16 | 1;
  return fraction ^ fraction * (key >> 22 & ~1U);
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
  return fractions_of(
      (uint2)(1, LATTICE_GENERATOR) * shuffled(radical_inverse(sampler->sample), key) + shift);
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
