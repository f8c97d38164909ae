// The sun, the sky and the lamps: what light comes from a direction, and where to look for it.
#pragma once

#include "kernels/shade/color.cl"
#include "kernels/shade/sampling.cl"
#include "kernels/shared/lighting.h"

#define LIGHTING_VECTOR(field) ((const __global float4*)(field))->xyz

INLINE bool has_environment(const __global LightingParameters* lighting) {
  return HAS_LIGHTS && lighting->environment_size[0] > 0;
}

INLINE const __global u32* environment_table(const __global LightingParameters* lighting) {
  return (const __global u32*)(lighting + 1);
}

// From 0 to 1 across and down the map.
INLINE float2 environment_point(const __global LightingParameters* lighting, float3 direction) {
  const float ahead = dot3(direction, LIGHTING_VECTOR(lighting->level_axes[0]));
  const float right = dot3(direction, LIGHTING_VECTOR(lighting->level_axes[1]));
  const float level = sqrt(fma(ahead, ahead, right * right));
  return (float2)(fma(atan2(right, ahead), 0.5f / PI, 0.5f),
                  atan2(level, dot3(direction, LIGHTING_VECTOR(lighting->up))) * (1 / PI));
}

INLINE float3 environment_texel(const __global LightingParameters* lighting, int x, int y) {
  const int2 size = convert_int2(vload2(0, lighting->environment_size));
  const int column = x < 0 ? size.x - 1 : x >= size.x ? 0 : x;
  const u32 texel = environment_table(lighting)[lighting->table_size[0] * lighting->table_size[1] +
                                                clamp(y, 0, size.y - 1) * size.x + column];
  return bytes_of(texel) * as_float(texel >> 24 << 23);
}

INLINE float3 environment_light(const __global LightingParameters* lighting, float2 point) {
  const float2 at = fma(point, convert_float2(vload2(0, lighting->environment_size)), -0.5f);
  const int2 first = convert_int2(floor(at));
  float3 light = 0;
  for (int corner = 0; corner < 4; ++corner) {
    const int2 texel = first + (int2)(corner & 1, corner >> 1);
    const float2 weights = 1 - fabs(at - convert_float2(texel));
    light = fma(environment_texel(lighting, texel.x, texel.y), weights.x * weights.y, light);
  }
  return light * lighting->environment_scale;
}

// Without an environment map.
INLINE float3 sky_light(const __global LightingParameters* lighting, float3 direction) {
  return fma(LIGHTING_VECTOR(lighting->sky_slope), dot3(direction, LIGHTING_VECTOR(lighting->up)),
             LIGHTING_VECTOR(lighting->sky_middle));
}

INLINE float3 backdrop(const __global LightingParameters* lighting, float3 direction) {
  if (has_environment(lighting))
    return environment_light(lighting, environment_point(lighting, direction));
  const float height = dot3(unit(direction), LIGHTING_VECTOR(lighting->up));
  const float3 horizon = LIGHTING_VECTOR(lighting->backdrop[1]);
  return fma(LIGHTING_VECTOR(lighting->backdrop[height < 0 ? 0 : 2]) - horizon,
             1.25f * fabs(height) / (fabs(height) + 0.25f), horizon);
}

INLINE float3 sun_direction(const __global LightingParameters* lighting, float2 random) {
  return unit(fma(on_sphere(random), lighting->sun_spread, LIGHTING_VECTOR(lighting->sun)));
}

INLINE float3 environment_direction(const __global LightingParameters* lighting, float2 random) {
  const __global u32* table = environment_table(lighting);
  const u32 chance = min((u32)(random.x * 0x1p31f), 0x7FFFFFFFU);
  u32 cell = 0;
  for (u32 count = lighting->table_size[0] * lighting->table_size[1]; count > 1; count -= count / 2)
    cell += table[cell + count / 2 - 1] <= chance ? count / 2 : 0;
  const u32 before = cell > 0 ? table[cell - 1] : 0;
  const float across = (float)(chance - before) / (float)(table[cell] - before);
  const u32 row = cell / lighting->table_size[0];
  const float2 point = (convert_float2((uint2)(cell - row * lighting->table_size[0], row)) +
                        (float2)(across, random.y)) /
                       convert_float2(vload2(0, lighting->table_size));
  // A sun may be a texel wide, so this needs more than on_circle().
  const float2 angles = point * (float2)(2 * PI, PI);
  const float2 sines = sin(angles);
  const float2 cosines = cos(angles);
  return LIGHTING_VECTOR(lighting->up) * cosines.y -
         (LIGHTING_VECTOR(lighting->level_axes[0]) * cosines.x +
          LIGHTING_VECTOR(lighting->level_axes[1]) * sines.x) *
             sines.y;
}

// Towards a lamp or a bright part of the environment map. `origin` is from the root's centre.
INLINE float3 light_direction(const __global LightingParameters* lighting, float3 origin,
                              float2 random, float2 more) {
  if (more.x < lighting->environment_probability) return environment_direction(lighting, random);
  const __global Lamp* lamp = lighting->lamps;
  float probabilities = lighting->environment_probability + lamp->probability;
  while (probabilities <= more.x && lamp < lighting->lamps + lighting->lamp_count - 1)
    probabilities += (++lamp)->probability;
  // The lattice serves the two longer sides.
  const float3 size = vload3(0, lamp->size);
  const float3 inside = size.x == min3(size)   ? (float3)(more.y, random)
                        : size.y == min3(size) ? (float3)(random.x, more.y, random.y)
                                               : (float3)(random, more.y);
  return unit(fma(inside, size, vload3(0, lamp->low) - origin) + 0x1p-30f);
}

// The density of light_direction(), per steradian. For a box, it is the share of its volume in a
// thin cone about the direction.
INLINE float light_pdf(const __global LightingParameters* lighting, float3 origin,
                       float3 direction) {
  float density = 0;
  const float3 rate = 1.0f / (fabs(direction) < LEAST_SPEED ? LEAST_SPEED : direction);
  for (const __global Lamp* lamp = lighting->lamps; lamp < lighting->lamps + lighting->lamp_count;
       ++lamp) {
    const float3 to_low = (vload3(0, lamp->low) - origin) * rate;
    const float3 to_high = fma(vload3(0, lamp->size), rate, to_low);
    const float in = max(max3(min(to_low, to_high)), 0.0f);
    const float out = min3(max(to_low, to_high));
    if (out > in)
      density += (out - in) * fma(out, out + in, in * in) * (lamp->probability_per_volume / 3);
  }
  if (!has_environment(lighting)) return density;
  const float2 point = environment_point(lighting, direction);
  const uint2 size = vload2(0, lighting->table_size);
  const uint2 at = min(convert_uint2(point * convert_float2(size)), size - 1);
  const u32 cell = at.y * size.x + at.x;
  const u32 chance =
      environment_table(lighting)[cell] - (cell > 0 ? environment_table(lighting)[cell - 1] : 0);
  const float cell_area = 2 * PI * PI * max(sin(point.y * PI), 1e-6f) / (float)(size.x * size.y);
  return fma(lighting->environment_probability, (float)chance * 0x1p-31f / cell_area, density);
}
