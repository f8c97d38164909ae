// The rays of one pixel, in turn: for each sample a camera ray, and perhaps a shadow ray.

// What one launch works on.
typedef struct {
  const Round* round;
  const __constant Tile* tiles;
  const __global BlockStart* starts;
  __global u32* colors;
  __global float* depths;
  const __global SavedPaths* resumed;
  __global SavedPaths* suspended;
  Stacks stacks;
  Tasks tasks;
  u32 first_pixel_task;
} Launch;

INLINE const __constant Tile* tile_of(const Launch* launch, const Path* path) {
  return &launch->tiles[slot_of(path->pixel)];
}

INLINE u32 place_in_frame_buffer(const __constant Tile* tile, const Path* path) {
  return tile->first_pixel + point_of(path->pixel).y * tile->size[0] + point_of(path->pixel).x;
}

INLINE u32 sample_count(const __constant Tile* tile) {
  return SHADING == SHADING_NONE ? 1 : tile->samples;
}

INLINE void make_camera_ray(const __constant Tile* tile, const Path* path, Ray* ray) {
  const u32 sample = SHADING == SHADING_NONE ? 0 : path->sample;
  const float2 point = image_point(tile, point_of(path->pixel), sample_point(tile, sample));
  ray->cell = load3(tile->origin_cell);
  ray->offset = camera_offset(tile, point);
  ray->direction = camera_direction(tile, point);
  ray->earliest = path->earliest;
}

INLINE void write_depth(const Launch* launch, const Path* path, float depth) {
  const __constant Tile* tile = tile_of(launch, path);
  if (SHADING == SHADING_NONE || (tile->has_depth && path->sample == 0))
    launch->depths[place_in_frame_buffer(tile, path)] = depth;
}

INLINE void add_miss(const Launch* launch, Path* path) {
  write_depth(launch, path, 0);
  if (SHADING == SHADING_LIT) path->light += LIT_BACKGROUND;
}

// Adds the light of a camera ray's hit. Returns true if a shadow ray is to follow.
INLINE bool add_hit(const Space* space, const Launch* launch, const Rays* rays, const Hits* hits,
                    u32 lane, Path* path, Ray* next) {
  const __constant Tile* tile = tile_of(launch, path);
  write_depth(launch, path, fma(FLOAT_IN(rays->t, lane), tile->depth_per_t, tile->depth_at_origin));
  if (SHADING == SHADING_NONE) return false;
  Attributes attributes;
  load_attributes(space, rays, hits, lane, &attributes);
  const float3 albedo = to_linear(attributes.values[CHANNEL_COLOR]);
  if (SHADING == SHADING_FLAT) {
    path->light += albedo;
    return false;
  }
  const Contact contact = contact_of(space, rays, hits, lane);
  float3 normal = contact.face;
  const bool is_smooth =
      space->scene.channels > CHANNEL_NORMAL && find_smooth_normal(&contact, &attributes, &normal);
  path->light += albedo * ambient_light(tile, normal);
  if (space->scene.channels > CHANNEL_EMISSION) {
    path->light += to_linear(attributes.values[CHANNEL_EMISSION]) * space->scene.emission_scale;
  }
  const float sunward = dot3(normal, load3(tile->sun));
  if (sunward <= 0) return false;
  path->sunlight = albedo * SUN_LIGHT * sunward;
  next->cell = contact.corner + half_root_size(space);
  next->offset =
      fma(normal, clearance_of(space, tile, &contact, normal, is_smooth), contact.from_corner);
  next->direction = load3(tile->sun);
  next->earliest = 0;
  return true;
}

// Takes in the end of a lane's ray. Returns true if the same sample has another.
INLINE bool end_ray(const Space* space, const Launch* launch, const Rays* rays, const Hits* hits,
                    u32 lane, Path* path, Ray* next) {
  const bool is_hit = (UINT_IN(rays->shift, lane) & HIT) != 0;
  if (SHADING == SHADING_LIT && path->is_shadow_ray) {
    if (!is_hit) path->light += path->sunlight;
    path->is_shadow_ray = false;
  } else if (is_hit) {
    path->is_shadow_ray = add_hit(space, launch, rays, hits, lane, path, next);
  } else {
    add_miss(launch, path);
  }
  return SHADING == SHADING_LIT && path->is_shadow_ray;
}

// Returns false, after writing the pixel's colour, if that was its last sample.
INLINE bool end_sample(const Launch* launch, Path* path) {
  if (SHADING == SHADING_NONE) return false;
  const __constant Tile* tile = tile_of(launch, path);
  if (++path->sample < tile->samples) return true;
  launch->colors[place_in_frame_buffer(tile, path)] = to_srgb(path->light / (float)tile->samples);
  return false;
}

// Returns false if the pixel is outside its tile, or is done already because its beam met nothing.
INLINE bool start_pixel(const Launch* launch, u32 task, Path* path) {
  const BlockStart start = launch->starts[(task - launch->first_pixel_task) / BLOCK_PIXELS];
  const Path empty = {0};
  *path = empty;
  path->pixel = start.pixel + pack_pixel(0, (uint2)(task, task / BLOCK_SIDE) % BLOCK_SIDE);
  path->earliest = start.earliest;
  path->is_new = true;
  const __constant Tile* tile = tile_of(launch, path);
  const uint2 point = point_of(path->pixel);
  const uint2 size = {tile->size[0], tile->size[1]};
  if (point.x >= size.x || point.y >= size.y) return false;
  if (path->earliest != NEVER) return true;
  do {
    add_miss(launch, path);
  } while (end_sample(launch, path));
  return false;
}

// Gives a lane whose ray has ended the next one: of its pixel, or else of the next task.
INLINE void serve_lane(const Space* space, const Launch* launch, const Hits* hits, Path* path,
                       Rays* rays, u32 lane) {
  Ray next;
  bool has_path = UINT_IN(rays->shift, lane) != UNUSED;
#if PAGED
  if (UINT_IN(rays->shift, lane) & AT_ABSENT_PAGE) {
    suspend(space, launch->round, path, rays, lane, launch->suspended);
    has_path = false;
  }
#endif
  if (!has_path || !end_ray(space, launch, rays, hits, lane, path, &next)) {
    has_path = has_path && end_sample(launch, path);
    while (!has_path) {
      u32 task = 0;
      if (!take_task(&launch->tasks, &task)) {
        UINT_IN(rays->shift, lane) = RETIRED;
        return;
      }
      if (PAGED && task < launch->round->resumed_paths) {
        resume(space, launch->stacks, launch->resumed, task, path, rays, lane);
        choose_detail(space, tile_of(launch, path), rays, lane);
        return;
      }
      has_path = task >= launch->first_pixel_task && start_pixel(launch, task, path);
    }
    make_camera_ray(tile_of(launch, path), path, &next);
  }
  aim(space, &next, rays, lane);
  choose_detail(space, tile_of(launch, path), rays, lane);
}
