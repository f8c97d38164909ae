// The light on a scene, and how it becomes pixels. Compiles as C++20 and as OpenCL C 1.2.
#ifndef OCTAVO_KERNELS_LIGHTING_H
#define OCTAVO_KERNELS_LIGHTING_H

// NOLINTBEGIN(modernize-*): OpenCL C has no modern C++

#include "kernels/shared/attributes.h"

#ifndef __OPENCL_VERSION__
namespace octavo {
#endif

#define MAX_LAMPS 16U

// A box around emissive voxels, from the root's centre. Paths aim rays into it. Boxes that fit
// badly, or that miss some emission, only add noise.
OCTAVO_STRUCT(Lamp) {
  float low[3];
  float probability;  // of all rays that are aimed at light
  float size[3];
  float probability_per_volume;
};

// Light is linear. A white surface under a uniform sky of 1 gives 1, and so does one that faces a
// sun of 1. Vectors have a fourth, unused element, so that each is one load.
//
// If there is an environment map, the struct is followed by a word for each cell of its table, and
// then one for each texel. A cell's word is the chance of it and all before it, in 2^-31ths. A
// texel is three bytes of mantissa, and above them a float's exponent that scales them.
OCTAVO_STRUCT(LightingParameters) {
  float sun[4];  // towards it
  float sun_light[4];
  float up[4];
  float level_axes[2][4];  // to the middle of the environment map, and a quarter right of that
  float sky_middle[4];  // the sky's light from a direction is middle + slope * dot(direction, up)
  float sky_slope[4];
  float backdrop[3][4];  // what the camera sees of the sky: below, at and above the horizon
  float background[4];   // a colour that hides the sky, and its alpha
  Lamp lamps[MAX_LAMPS];
  u32 lamp_count;
  u32 environment_size[2];  // 0 without a map
  u32 table_size[2];
  float environment_scale;
  float environment_probability;
  float sun_spread;  // the sine of its angular radius
  float occlusion_radius;
  float emission_scale;
  float exposure;
  u32 bounces;
  u32 shows_sky;
  u32 has_tone_map;
  u32 is_high_range;  // colours are four linear halves with alpha multiplied in, not sRGB bytes
  u32 padding;
}
__attribute__((aligned(16)));

#ifndef __OPENCL_VERSION__
}  // namespace octavo
#endif

// NOLINTEND(modernize-*)

#endif
