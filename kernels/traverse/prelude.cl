// The start of the program. The host defines which variant it is:
//   PAGED       whether pages are looked up in a table, and may be absent
//   SHADING     one of launch.h
//   HAS_SURFACE whether rays meet the contours inside voxels, and not their cubes
//   HAS_LOD     whether cells above the leaves may be drawn as leaves
//   HAS_LIGHTS  whether there are lamps or an environment map
//   HAS_LENS    whether cameras have distortion
//   QUERIES     whether it answers rays that the caller gives, in place of drawing
//   LANES       the rays of a work-item: 1, or 16 with one work-item in each group
#pragma once

// Every variant of a kernel must round alike, so multiply-adds are fused only where written out.
#pragma OPENCL FP_CONTRACT OFF

#define INLINE static inline __attribute__((always_inline))
