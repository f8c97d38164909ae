// Between bytes and linear light.
#pragma once

#include "kernels/traverse/geometry.cl"

// The two sRGB curves by polynomials in roots, since pow() would cost a CPU as much as the ray.
// Both are within 0.03 of a byte's step, so a byte survives the round trip.
INLINE float3 quartic(float3 x, float c0, float c1, float c2, float c3, float c4) {
  return fma(fma(fma(fma(c4, x, c3), x, c2), x, c1), x, c0);
}

INLINE float3 bytes_of(u32 value) {
  return convert_float3((uint3)(value, value >> 8, value >> 16) & 255);
}

// Rounds them.
INLINE u32 packed_bytes(float3 values) {
  const int3 bytes = convert_int3(values + 0.5f);
  return (u32)(bytes.x | bytes.y << 8 | bytes.z << 16);
}

INLINE float3 to_linear(u32 color) {
  const float3 bytes = bytes_of(color);
  const float3 base = fma(bytes, 1 / (255 * 1.055f), 0.055f / 1.055f);
  const float3 curved =
      base * base *
      quartic(sqrt(base), 0.045356f, 1.25213636f, -0.51904494f, 0.30167346f, -0.08015718f);
  return bytes < 10.5f ? bytes * (1 / (255 * 12.92f)) : curved;
}

INLINE u32 to_srgb(float3 light) {
  light = clamp(light, 0.0f, 1.0f);
  const float3 curved =
      quartic(sqrt(sqrt(light)), -0.06522872f, 0.20050666f, 1.11204771f, -0.32482788f, 0.07755688f);
  return packed_bytes((light < 0.0031308f ? light * 12.92f : curved) * 255);
}

// Light up to the knee is left as it is, so that colours stay those of the model. Above it, the
// brightest component nears 1 and the colour fades to white (after Khronos's PBR Neutral).
INLINE float3 tone_mapped(float3 light) {
  const float knee = 0.75f;
  const float peak = max3(light);
  if (peak <= knee) return light;
  const float new_peak = 1 - (1 - knee) * (1 - knee) / (peak + 1 - 2 * knee);
  const float kept = 1 / fma(0.15f, peak - new_peak, 1.0f);
  return new_peak * fma(light, kept / peak, 1 - kept);
}
