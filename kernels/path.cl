// The rays of one pixel, in turn: for each sample a camera ray, and perhaps a shadow ray.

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

// Where a launch leaves its results.
typedef struct {
  const Round* round;
  __global u32* colors;
  __global float* depths;
  __global SavedPaths* suspended;
} Outputs;

// Takes in the end of a camera ray. Returns true if it has started a shadow ray.
INLINE bool end_camera_ray(const Space* space, const __constant Tile* tile, const Outputs* outputs,
                           bool is_hit, const Hit* hit, Path* path) {
  if (tile->has_depth && path->sample == 0) {
    outputs->depths[place_in_frame_buffer(tile, path)] =
        is_hit ? fma(hit->t, tile->depth_per_t, tile->depth_at_origin) : 0;
  }
  if (!is_hit && tile->shading == SHADING_LIT) path->light += LIT_BACKGROUND;
  if (!is_hit || tile->shading == SHADING_NONE) return false;
  Attributes attributes;
  load_attributes(space, &path->ray, &path->walk, &attributes);
  return shade(space, tile, hit, &attributes, path);
}

// Traces the pixel's rays in turn, and writes its colour, unless it has to wait for a page.
INLINE void run_path(const Space* space, const __constant Tile* tile, const Outputs* outputs,
                     bool is_new, bool is_walking, Path* path) {
  while (true) {
    Hit hit = {0, 0, (float3)(0), 0};
    Outcome outcome = MISSED;
    if (is_walking) {
      const Detail detail = detail_for(space, tile, &path->ray);
      outcome = trace(space, &detail, &path->ray, !is_new, &path->walk, &hit);
#if PAGED
      if (outcome == PAGE_ABSENT) {
        suspend(space, outputs->round, is_new, path, outputs->suspended);
        return;
      }
#endif
    }
    if (path->is_shadow_ray) {
      if (outcome == MISSED) path->light += path->sunlight;
    } else if (end_camera_ray(space, tile, outputs, outcome == HIT, &hit, path)) {
      is_walking = start_walk(space, &path->ray, 0, &path->walk);
      continue;
    }
    if (++path->sample == tile->samples) break;
    is_walking = start_camera_ray(space, tile, path);
  }
  if (tile->shading == SHADING_NONE) return;
  outputs->colors[place_in_frame_buffer(tile, path)] = to_srgb(path->light / (float)tile->samples);
}
