// The rays of one pixel, in turn: for each sample a camera ray, and perhaps a shadow ray.

// All that a pixel needs to go on. It holds global indices only, so pages may move while it waits.
typedef struct {
  Ray ray;
  Walk walk;
  float3 light;     // summed over the samples so far
  float3 sunlight;  // to add if the shadow ray gets through
  u32 pixel;        // in its tile, y above x
  u32 tile_slot;
  u32 sample;
  u32 is_shadow_ray;
  float earliest;  // from its block's beam
} Path;

INLINE uint2 pixel_of(const Path* path) { return (uint2)(path->pixel & 0xFFFF, path->pixel >> 16); }

INLINE u32 place_in_frame_buffer(const __constant Tile* tile, const Path* path) {
  return tile->first_pixel + pixel_of(path).y * tile->size[0] + pixel_of(path).x;
}

// Returns false if the ray is known to miss.
INLINE bool start_camera_ray(const Space* space, const __constant Tile* tile, Path* path) {
  path->is_shadow_ray = false;
  if (path->earliest == NEVER) return false;
  const float2 point = image_point(tile, pixel_of(path), sample_point(tile, path->sample));
  path->ray = make_ray(space, load3(tile->origin_cell), camera_offset(tile, point),
                       camera_direction(tile, point));
  return start_walk(space, &path->ray, path->earliest, &path->walk);
}

// Adds the light of a camera ray's hit. Returns true if it has started a shadow ray.
INLINE bool shade(const Space* space, const __constant Tile* tile, const Hit* hit,
                  const Attributes* attributes, Path* path) {
  const float3 albedo = to_linear(attributes->values[CHANNEL_COLOR]);
  if (tile->shading == SHADING_FLAT) {
    path->light += albedo;
    return false;
  }
  const Contact contact = contact_of(space, &path->ray, hit);
  float3 normal = contact.face;
  const bool is_smooth = space->scene.channels > CHANNEL_NORMAL &&
                         find_smooth_normal(&path->ray, contact.face, attributes, &normal);
  path->light += albedo * ambient_light(tile, normal);
  if (space->scene.channels > CHANNEL_EMISSION) {
    path->light += to_linear(attributes->values[CHANNEL_EMISSION]) * space->scene.emission_scale;
  }
  const float sunward = dot3(normal, load3(tile->sun));
  if (sunward <= 0) return false;
  path->sunlight = albedo * SUN_LIGHT * sunward;
  path->is_shadow_ray = true;
  const float clearance = clearance_of(space, tile, &contact, normal, is_smooth);
  path->ray = make_ray(space, contact.corner + half_root_size(space),
                       fma(normal, clearance, contact.from_corner), load3(tile->sun));
  return true;
}

// Traces the pixel's rays in turn. Returns false if it must wait for the page of its walk's link.
INLINE bool finish_path(const Space* space, const __constant Tile* tile, bool is_walking,
                        __global float* depths, Path* path) {
  while (true) {
    Hit hit;
    Outcome outcome = MISSED;
    if (is_walking) {
      const Detail detail = detail_for(space, tile, &path->ray);
      outcome = trace(space, &detail, &path->ray, &path->walk, &hit);
    }
    if (outcome == PAGE_ABSENT) return false;
    if (path->is_shadow_ray) {
      if (outcome == MISSED) path->light += path->sunlight;
    } else {
      if (tile->has_depth && path->sample == 0) {
        depths[place_in_frame_buffer(tile, path)] =
            outcome == HIT ? fma(hit.t, tile->depth_per_t, tile->depth_at_origin) : 0;
      }
      if (tile->shading == SHADING_NONE) return true;
      if (outcome == HIT) {
        Attributes attributes;
        if (!load_attributes(space, &path->ray, &path->walk, &attributes)) return false;
        if (shade(space, tile, &hit, &attributes, path)) {
          is_walking = start_walk(space, &path->ray, 0, &path->walk);
          continue;
        }
      } else if (tile->shading == SHADING_LIT) {
        path->light += LIT_BACKGROUND;
      }
    }
    if (++path->sample == tile->samples) return true;
    is_walking = start_camera_ray(space, tile, path);
  }
}
