// From a hit to light.

#define SUN_LIGHT (float3)(0.92f, 0.85f, 0.74f)
#define SKY_LIGHT (float3)(0.30f, 0.35f, 0.44f)
#define GROUND_LIGHT (float3)(0.16f, 0.14f, 0.12f)
#define LIT_BACKGROUND (float3)(0.52f, 0.65f, 0.83f)

// The two sRGB curves by polynomials in roots, since pow() would cost a CPU as much as the ray.
// Both are within 0.03 of a byte's step, so a byte survives the round trip.
INLINE float3 quartic(float3 x, float c0, float c1, float c2, float c3, float c4) {
  return fma(fma(fma(fma(c4, x, c3), x, c2), x, c1), x, c0);
}

INLINE float3 bytes_of(u32 value) {
  return convert_float3((uint3)(value, value >> 8, value >> 16) & 255);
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
  const int3 bytes = convert_int3(fma(light < 0.0031308f ? light * 12.92f : curved, 255.0f, 0.5f));
  return (u32)(bytes.x | bytes.y << 8 | bytes.z << 16) | 0xFF000000U;
}

typedef struct {
  u32 values[MAX_CHANNELS];
  u32 mean_normal;  // of the whole leaf
} Attributes;

// Those of the voxel that a lane's ray hit. Oclgrind cannot run the code for returning the struct.
INLINE void load_attributes(const Space* space, const Rays* rays, const Hits* hits, u32 lane,
                            Attributes* attributes) {
  const Attributes plain = {{DEFAULT_COLOR, 0, 0}, 0};
  *attributes = plain;
  const u32 channels = space->scene.channels;
  const Node node = node_in(&rays->node, lane);
  const u64 leaf = node_link(node);
  const __global u8* page = (const __global u8*)pool_word(space, leaf - word_in_page(leaf), 0);
  const u32 cell = word_in_page(leaf) >> (cell_words(UINT_IN(rays->shift, lane) & SHIFT_BITS) - 1);
  const u32 bit = UINT_IN(hits->bit, lane);
#pragma unroll
  for (u32 channel = 0; channel < MAX_CHANNELS; ++channel) {
    if (channel >= channels) break;
    attributes->values[channel] = child_value(page, cell, node.mask, bit, channels, channel);
  }
  if (channels > CHANNEL_NORMAL) {
    attributes->mean_normal = load_value(mean_of(page, cell, channels, CHANNEL_NORMAL));
  }
}

INLINE float3 unit_along(u32 axis) {
  return (float3)((float)(axis == 0), (float)(axis == 1), (float)(axis == 2));
}

// Where a ray met a cell, in real axes and in voxels.
typedef struct {
  float3 corner;  // the one that the ray's direction points away from, from the root's centre
  float3 from_corner;
  float3 face;  // the normal of the one that the ray entered
  float3 direction;
  float size;
} Contact;

INLINE Contact contact_of(const Space* space, const Rays* rays, const Hits* hits, u32 lane) {
  const float3 signs = vector_in(rays->signs, lane);
  const float3 speed = vector_in(rays->lagging_speed, lane);
  const float3 corner = hit_corner(rays, lane);
  const float size = power_of_two(UINT_IN(rays->shift, lane) & SHIFT_BITS);
  const float3 across = unit_along(UINT_IN(hits->face_axis, lane));
  const float3 inside = fma(speed, FLOAT_IN(rays->t, lane), vector_in(rays->lagging_offset, lane)) +
                        ((vector_in(rays->cell, lane) - corner) + 0.5f);
  const Contact contact = {from_root_centre(space, signs, corner),
                           signs * clamp(inside, 0.0f, size) * (1 - across), -signs * across,
                           signs * speed, size};
  return contact;
}

// A surface can be seen from either side, whichever way its normal points. On a plane, the open
// faces of its staircase of cells and the ray both tell the side. The ray alone would darken the
// rims of round objects. On the crests of a rough surface both can mislead: there it returns false,
// since the normal might point into the ground.
INLINE bool find_smooth_normal(const Contact* contact, const Attributes* attributes,
                               float3* normal) {
  const float3 own = (bytes_of(attributes->values[CHANNEL_NORMAL]) - 128) * (1.0f / 127);
  const float3 mean = (bytes_of(attributes->mean_normal) - 128) * (1.0f / 127);
  if (dot3(own, own) == 0) return false;
  const float3 to_viewer =
      -contact->direction * rsqrt(dot3(contact->direction, contact->direction));
  const float roughness = sqrt(dot3(own - mean, own - mean));
  const float frontness = dot3(own + mean, fma(to_viewer, 2.0f, contact->face));
  if (frontness < 0 && frontness > -4 * roughness) return false;
  *normal = own * (frontness < 0 ? -1.0f : 1.0f) * rsqrt(dot3(own, own));
  return true;
}

// How far along the normal a ray must start to be clear of the staircase of cells that stands for
// the surface. Without stored normals, the faces of voxels are the surface themselves.
INLINE float clearance_of(const Space* space, const __constant Tile* tile, const Contact* contact,
                          float3 normal, bool is_smooth) {
  const float off_face = 0x1p-6f * contact->size;
  if (!is_smooth && space->scene.channels > CHANNEL_NORMAL) return off_face;
  // Cells beside this one may be of the next coarser level.
  const float limit = HAS_LOD ? 1.125f * detail_limit(tile, contact->corner) : 0;
  return (limit > 4 ? limit : is_smooth ? 1.0625f : off_face) * dot3(fabs(normal), 1.0f);
}

INLINE float3 ambient_light(const __constant Tile* tile, float3 normal) {
  const float skyward = fma(dot3(normal, load3(tile->up)), 0.5f, 0.5f);
  return fma(SKY_LIGHT - GROUND_LIGHT, skyward, GROUND_LIGHT);
}
