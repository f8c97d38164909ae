// The rays of one sample. Each surface that it meets sends one to the sun, perhaps one to a lamp or
// the environment map, and one that its BSDF picks. With SHADING_PATH that one leads to the next
// surface; with SHADING_LIT it only finds how much of the sky is hidden nearby.
#pragma once

#include "kernels/film/occlusion.cl"
#include "kernels/shade/bsdf.cl"
#include "kernels/shade/surface.cl"

#define CAMERA_RAY 0U
#define SUN_RAY 1U
#define LIGHT_RAY 2U
#define BSDF_RAY 3U

#define PAIRS_PER_BOUNCE 5U
#define BOUNCES_BEFORE_ROULETTE 2U

// All that a pixel needs to go on, beside its ray.
typedef struct {
  Sums sums;
  float3 throughput;  // with the colour of the last surface
  Bsdf bsdf;          // of that surface
  float earliest;     // from the block's beam
  u32 pixel;
  u32 sample;
  u32 bounces;  // the surfaces so far
  u32 ray_kind;
  bool is_new;  // in this launch
} Path;

// What all paths of a launch share.
typedef struct {
  const __constant Tile* tiles;
  const __global LightingParameters* lighting;
  __global u32* frames;
} RenderContext;

INLINE const __constant Tile* tile_of(const RenderContext* context, const Path* path) {
  return &context->tiles[slot_of(path->pixel)];
}

INLINE void make_camera_ray(const __constant Tile* tile, Path* path, Ray* ray) {
  const float2 within = SHADING == SHADING_NONE ? 0.5f : point_in_pixel(path->sample);
  const float2 point = image_point(tile, point_of(path->pixel), within);
  ray->cell = load3(tile->origin_cell);
  ray->offset = camera_offset(tile, point);
  ray->direction = camera_direction(tile, point);
  ray->earliest = path->earliest;
  path->ray_kind = CAMERA_RAY;
  path->bounces = 0;
}

// How far the path's ray needs to look.
INLINE float reach_of(const RenderContext* context, const Path* path) {
  return SHADING == SHADING_LIT && path->ray_kind == BSDF_RAY ? context->lighting->occlusion_radius
                                                              : NEVER;
}

INLINE void miss_centre(const RenderContext* context, const Path* path) {
  if (SHADING != SHADING_NONE && path->sample > 0) return;
  write_depth(context->frames, tile_of(context, path), path->pixel, 0);
  write_gbuffer(context->frames, tile_of(context, path), path->pixel, 0, 0);
  if (blends_occlusion(tile_of(context, path))) {
    const Occlusion none = {{0, 0}, 0, 0};
    *occlusion_of(context->frames, tile_of(context, path), path->pixel) = none;
  }
}

INLINE float2 next_pair(const RenderContext* context, const Path* path, u32 pair) {
  const __constant Tile* tile = tile_of(context, path);
  const Sampler sampler = {tile, point_in_frame(tile, point_of(path->pixel)), path->sample};
  return sample_pair(&sampler, (path->bounces - 1) * PAIRS_PER_BOUNCE + pair);
}

// Light rays and BSDF rays find the same light. Each counts by its share of the chance that
// either takes its direction (Veach's balance heuristic).
INLINE float3 mis_weight(const OctreeView* octree, const RenderContext* context, const Path* path,
                         const Ray* ray) {
  if (!HAS_LIGHTS) return path->throughput;
  const float pdf = bsdf_pdf(&path->bsdf, ray->direction);
  if (pdf <= 0) return 0;
  const float3 origin = (ray->cell - half_root_size(octree)) + ray->offset;
  return path->throughput * (pdf / (pdf + light_pdf(context->lighting, origin, ray->direction)));
}

// Adds the light that a hit emits, and makes it the path's surface. Returns false if the sample
// ends there. Otherwise `ray` starts on it.
INLINE bool meet_surface(const OctreeView* octree, const RenderContext* context, const Rays* rays,
                         const Hits* hits, u32 lane, float3 weight, Path* path, Ray* ray) {
  const __constant Tile* tile = tile_of(context, path);
  const bool is_first = SHADING != SHADING_PATH || path->ray_kind == CAMERA_RAY;
  const float t = FLOAT_IN(rays->t, lane);
  const bool is_centre = SHADING == SHADING_NONE || (is_first && path->sample == 0);
  if (is_centre)
    write_depth(context->frames, tile, path->pixel,
                fma(t, tile->depth_per_t, tile->depth_at_origin));
  if (SHADING == SHADING_NONE) return false;
  if (blends_occlusion(tile)) occlusion_of(context->frames, tile, path->pixel)->t = t;

  // A ray that starts inside a voxel has no side to leave by.
  const bool goes_on =
      SHADING >= SHADING_LIT && (is_first || (path->ray_kind != LIGHT_RAY &&
                                              path->bounces < context->lighting->bounces && t > 0));
  const bool is_in_gbuffer = is_centre && tile->gbuffer_plane != NO_PLANE;
  SurfaceHit hit;
  Filter filter = is_centre || SHADING == SHADING_FLAT ? BILINEAR : ONE_BY_CHANCE;
  if (!is_first) filter = NEAREST;
  find_surface(octree, tile, rays, hits, lane, filter,
               point_for_filter(path->sample, point_in_frame(tile, point_of(path->pixel))),
               goes_on || is_in_gbuffer, &hit);
  const float3 albedo = to_linear(hit.color);
  if (is_first) path->sums.w += 1;
  if (is_in_gbuffer)
    write_gbuffer(context->frames, tile, path->pixel, hit.color | 0xFF000000U, hit.normal);
  if (SHADING == SHADING_FLAT) path->sums.xyz += albedo;
  if (hit.emission != 0)
    path->sums.xyz += weight * to_linear(hit.emission) * context->lighting->emission_scale;
  if (!goes_on) return false;

  path->throughput = is_first ? albedo : path->throughput * albedo;
  path->bounces = is_first ? 1 : path->bounces + 1;
  path->bsdf.normal = hit.normal;
  path->ray_kind = CAMERA_RAY;
  ray->cell = hit.corner + half_root_size(octree);
  ray->offset = hit.from_corner;
  if (path->bounces <= BOUNCES_BEFORE_ROULETTE) return true;
  const float survival = min(2 * max3(path->throughput), 1.0f);
  if (next_pair(context, path, 4).x >= survival) return false;
  path->throughput /= survival;
  return true;
}

// With SHADING_LIT, a surface hides less of the sky the farther it is, and a plain sky is taken at
// its mean over the surface, which has no noise.
INLINE void add_sky(const RenderContext* context, float3 direction, float3 weight, float open,
                    Path* path) {
  const __global LightingParameters* lighting = context->lighting;
  const float3 light =
      weight * (has_environment(lighting)
                    ? environment_light(lighting, environment_point(lighting, direction))
                    : sky_light(lighting, SHADING == SHADING_LIT ? path->bsdf.normal * (2.0f / 3)
                                                                 : direction));
  if (blends_occlusion(tile_of(context, path))) {
    write_occlusion(occlusion_of(context->frames, tile_of(context, path), path->pixel), light,
                    path->bsdf.normal, open);
  } else {
    path->sums.xyz += light * open;
  }
}

// Returns whether to trace the ray. One that points into the surface brings no light. On a GPU it
// is sent all the same, and misses at once, which keeps neighbouring paths at the same kind of ray.
INLINE bool prepare_outgoing_ray(const Path* path, Ray* ray) {
  const bool is_outward = bsdf_accepts(&path->bsdf, ray->direction);
  if (LANES == 1 && !is_outward) ray->earliest = NEVER;
  return LANES == 1 || is_outward;
}

// Turns `ray` into the surface's next one. Returns false if there is none.
INLINE bool leave_surface(const OctreeView* octree, const RenderContext* context, Path* path,
                          Ray* ray) {
  const __global LightingParameters* lighting = context->lighting;
  if (path->ray_kind < SUN_RAY && max3(LIGHTING_VECTOR(lighting->sun_light)) > 0) {
    path->ray_kind = SUN_RAY;
    ray->direction = lighting->sun_spread > 0 ? sun_direction(lighting, next_pair(context, path, 1))
                                              : LIGHTING_VECTOR(lighting->sun);
    if (prepare_outgoing_ray(path, ray)) return true;
  }
  if (HAS_LIGHTS && path->ray_kind < LIGHT_RAY) {
    path->ray_kind = LIGHT_RAY;
    ray->direction = light_direction(lighting, (ray->cell - half_root_size(octree)) + ray->offset,
                                     next_pair(context, path, 2), next_pair(context, path, 3));
    if (prepare_outgoing_ray(path, ray)) return true;
  }
  if (path->ray_kind == BSDF_RAY) return false;
  path->ray_kind = BSDF_RAY;
  ray->direction = sample_bsdf(&path->bsdf, next_pair(context, path, 0));
  return true;
}

// Takes in the end of a lane's ray. Returns true if the sample has another, which is then in `ray`.
INLINE bool end_ray(const OctreeView* octree, const RenderContext* context, const Rays* rays,
                    const Hits* hits, u32 lane, Path* path, Ray* ray) {
  const bool is_hit = (UINT_IN(rays->shift, lane) & HIT) != 0;
  const float t = is_hit ? FLOAT_IN(rays->t, lane) : NEVER;
  const float reach = FLOAT_IN(rays->reach, lane);
  const u32 kind = SHADING < SHADING_LIT ? CAMERA_RAY : path->ray_kind;
  if (kind != CAMERA_RAY) recall_ray(octree, rays, lane, ray);
  ray->earliest = 0;
  const float3 weight = kind > SUN_RAY ? mis_weight(octree, context, path, ray) : 1;

  const bool sees_surfaces =
      SHADING == SHADING_PATH ? kind == CAMERA_RAY || kind > SUN_RAY : kind == CAMERA_RAY;
  if (is_hit && sees_surfaces) {
    if (!meet_surface(octree, context, rays, hits, lane, weight, path, ray) && kind != LIGHT_RAY)
      return false;
  } else if (kind == CAMERA_RAY) {
    miss_centre(context, path);
    return false;
  } else if (kind > SUN_RAY) {
    add_sky(context, ray->direction, weight, t < reach ? t / reach : 1, path);
  } else if (!is_hit) {
    const float sunward = evaluate_bsdf(&path->bsdf, ray->direction);
    path->sums.xyz += path->throughput * LIGHTING_VECTOR(context->lighting->sun_light) * sunward;
  }
  return leave_surface(octree, context, path, ray);
}
