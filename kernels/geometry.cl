// What rays and beams share: mirrored coordinates, slabs and the level of detail.
//
// Both are mirrored about the root's centre so that they run towards +X, +Y and +Z. A coordinate
// is a float that holds GRID_BIAS plus a whole number of voxels. Floats of that size are one
// apart, so their low bits are the voxel's number and adding to them rounds to a voxel.

#define GRID_BIAS 0x1p23f
#define NEVER 0x1p125f
// Stands in for a direction's zeros, so that no infinity or NaN arises.
#define LEAST_SPEED 0x1p-60f

INLINE float max3(float3 v) { return max(max(v.x, v.y), v.z); }
INLINE float min3(float3 v) { return min(min(v.x, v.y), v.z); }
// The built-in dot() may be contracted differently wherever it is inlined.
INLINE float dot3(float3 a, float3 b) { return fma(a.x, b.x, fma(a.y, b.y, a.z * b.z)); }
INLINE float3 load3(const __constant float* v) { return (*(const __constant float4*)v).xyz; }
INLINE float power_of_two(u32 exponent) { return as_float((127 + exponent) << 23); }
INLINE u32 root_shift(const Space* space) { return 2 * space->scene.root_level; }
INLINE float half_root_size(const Space* space) { return power_of_two(root_shift(space) + 1); }

// -1 on mirrored axes, 1 on the others. Either zero counts as positive.
INLINE float3 signs_of(float3 direction) {
  return (float3)(direction.x < 0 ? -1.0f : 1.0f, direction.y < 0 ? -1.0f : 1.0f,
                  direction.z < 0 ? -1.0f : 1.0f);
}

INLINE float3 mirrored(const Space* space, float3 signs, float3 point) {
  return fma(signs, point - half_root_size(space), GRID_BIAS + half_root_size(space));
}

INLINE float3 from_root_centre(const Space* space, float3 signs, float3 mirrored_point) {
  return signs * (mirrored_point - (GRID_BIAS + half_root_size(space)));
}

// XOR with it turns a mirrored child's bit into the real one's distance from the mask's top.
INLINE u32 flip_of(float3 signs) {
  return (signs.x < 0 ? 0 : 3) | (signs.y < 0 ? 0 : 12) | (signs.z < 0 ? 0 : 48);
}

// When a line lies in a node's slab, widened by `margin` voxels along every axis. `from_centre` is
// where the line is at 0.
INLINE float2 slab_interval(Node node, float size, float3 signs, float3 from_centre,
                            float3 direction, float margin) {
  const u32 slab = node_slab(node);
  // Each field, masked where it lies, is the low end of the mantissa of a float of its own scale.
  const uint3 fields = slab & ((uint3)(SLAB_FIELD_MAX) << (uint3)(0, 1, 2) * SLAB_FIELD_BITS);
  const float3 scales = (float3)(0x1p23f, 0x1p17f, 0x1p11f);
  const float3 values = as_float3(fields | as_uint3(scales)) - (scales + SLAB_NORM);
  const float high =
      as_float(slab >> (3 * SLAB_FIELD_BITS) | as_uint(scales.x)) - (scales.x + SLAB_NORM - 1);
  const float3 normal = signs * (float3)(values.xy, SLAB_NORM - fabs(values.x) - fabs(values.y));

  const float at = dot3(normal, from_centre);
  const float speed = dot3(normal, direction);
  // The addend is below any speed that a direction can give, and keeps a zero finite.
  const float rate = 1.0f / (speed + 0x1.3p-70f);
  const float to_low = fma(values.z, 0.5f * size, fma(margin, -SLAB_NORM, -at)) * rate;
  const float to_high = fma(high, 0.5f * size, fma(margin, SLAB_NORM, -at)) * rate;
  return (float2)(min(to_low, to_high), max(to_low, to_high));
}

// A cell whose children are smaller than this is drawn as a leaf. That depends on the cell and the
// camera alone, so that all rays of a frame meet one surface. Behind and beside the camera,
// distance takes over from depth.
INLINE float detail_limit(const __constant Tile* tile, float3 cell_from_root_centre) {
  const float3 from_eye = cell_from_root_centre - load3(tile->lod_eye);
  const float depth = max(dot3(from_eye, load3(tile->lod_forward)), 0.5f * max3(fabs(from_eye)));
  return fma(depth, tile->lod_size_per_depth, tile->lod_size);
}

// That depth changes by less than this times the distance along any one axis.
#define DEPTH_PER_DISTANCE 1.75f
