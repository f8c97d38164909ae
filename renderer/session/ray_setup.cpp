#include "renderer/session/ray_setup.h"

#include <algorithm>

#include "octree/base/error.h"

namespace octavo {
namespace {

// Keeps the kernels' products finite.
constexpr double kFarthestVoxels = 0x1p50;

void store(const glm::dvec3& value, std::span<float> floats) {
  for (int axis = 0; axis < 3; ++axis) {
    if (!(std::abs(value[axis]) < kFarthestVoxels)) {
      throw Error("the view reaches {:.3g} voxels from the model, and the limit is {:.3g}",
                  std::abs(value[axis]), kFarthestVoxels);
    }
    floats[static_cast<size_t>(axis)] = static_cast<float>(value[axis]);
  }
}

void store_origin(const glm::dvec3& origin, std::span<float> cell, std::span<float> offset) {
  store(glm::floor(origin), cell);
  store(origin - glm::dvec3(cell[0], cell[1], cell[2]), offset);
}

// How far along `forward` the root begins, though not behind `eye`, and where it ends. The root
// and not the grid's box, since coarse cells stick out of that.
glm::dvec2 depth_range(const Grid& grid, const glm::dvec3& eye, const glm::dvec3& forward) {
  const double half_size = grid.root().size() / 2.0;
  const double centre = glm::dot(half_size - eye, forward);
  const double reach = (half_size + 1) * glm::dot(glm::abs(forward), glm::dvec3(1));
  return glm::max(glm::dvec2(centre - reach, centre + reach), 0.0);
}

// Looks along the image's border, where a lens distorts most.
Distortion distortion_of(const Lens& lens) {
  constexpr int kPointsPerSide = 8;
  constexpr float kMostErrorPixels = 0.05F;
  const auto narrow = [](double value) { return static_cast<float>(value); };
  Distortion distortion{{narrow(lens.radial[0]), narrow(lens.radial[1]), narrow(lens.radial[2])},
                        {narrow(lens.tangential[0]), narrow(lens.tangential[1])},
                        {narrow(lens.focal.x), narrow(lens.focal.y)},
                        0};
  for (int index = 0; index < 4 * (kPointsPerSide + 1); ++index) {
    glm::dvec2 share(index % 2, std::floor(index / 4.0) / kPointsPerSide);
    if (index % 4 >= 2) std::swap(share.x, share.y);
    glm::vec2 point = (share * glm::dvec2(lens.size) - lens.centre) / lens.focal;
    if (!(std::sqrt(undistort(&distortion, &point.x, &point.y)) * distortion.focal[0] <
          std::max(kMostErrorPixels, 4e-6F * distortion.focal[0]))) {
      throw Error("its distortion is so strong that the edge of the image has no rays");
    }
    distortion.widest =
        std::max({distortion.widest, 1.1F * std::abs(point.x), 1.1F * std::abs(point.y)});
  }
  return distortion;
}

}  // namespace

Tile describe_frame(const Header& header, const Camera& camera, const ImageSettings& settings) {
  const Grid grid = header.grid();
  const auto [right, up, forward] = camera.basis();
  const glm::dvec3 eye = grid.to_voxels(camera.eye);
  const Lens lens = camera.lens_for(settings.size);
  if (lens.size.x > settings.size.x || lens.size.y > settings.size.y ||
      (lens.distorts() && !settings.has_distortion))
    throw Error("the session was not set up for this camera's size or distortion");
  Tile tile{};
  // The sides of a pixel are pixel_size + pixel_slope * depth.
  const glm::dvec2 pixel_size =
      camera.ortho_height ? 1.0 / (lens.focal * grid.voxel_size) : glm::dvec2(0);
  const glm::dvec2 pixel_slope = camera.ortho_height ? glm::dvec2(0) : 1.0 / lens.focal;
  glm::dvec2 widest = glm::max(lens.centre, glm::dvec2(lens.size) - lens.centre) * pixel_slope;
  if (settings.has_distortion) {
    tile.distortion = distortion_of(lens);
    if (!camera.ortho_height) widest = glm::dvec2(tile.distortion.widest);
  }
  const double scale =
      1 / largest(glm::abs(forward) + glm::abs(right) * widest.x + glm::abs(up) * widest.y);
  const glm::dvec2 depths = depth_range(grid, eye, forward);
  if (settings.has_depth && !(grid.voxel_size > 1e-30 && depths.y * grid.voxel_size < 1e37))
    throw Error(
        "depths are floats, so they need voxels of over 1e-30 units and a view of under 1e37");

  store_origin(eye + forward * depths.x, tile.origin_cell, tile.origin);
  store(right * (pixel_size.x + pixel_slope.x * depths.x), tile.origin_per_x);
  store(-up * (pixel_size.y + pixel_slope.y * depths.x), tile.origin_per_y);
  store(forward * scale, tile.direction);
  store(right * pixel_slope.x * scale, tile.direction_per_x);
  store(-up * pixel_slope.y * scale, tile.direction_per_y);
  tile.last_time = static_cast<float>((depths.y - depths.x) / scale * 1.01);
  tile.depth_at_origin = static_cast<float>(depths.x * grid.voxel_size);
  tile.depth_per_t = static_cast<float>(scale * grid.voxel_size);

  store(eye - grid.root().size() / 2.0, tile.lod_eye);
  store(forward, tile.lod_forward);
  tile.lod_size = static_cast<float>(
      std::min(settings.lod_for(header) * std::min(pixel_size.x, pixel_size.y), kFarthestVoxels));
  tile.lod_size_per_depth = static_cast<float>(
      std::min(settings.lod_for(header) * std::min(pixel_slope.x, pixel_slope.y), 1e3));
  const double farthest = glm::length(eye - grid.root().size() / 2.0) + grid.root().size();
  const double largest_limit = tile.lod_size + tile.lod_size_per_depth * farthest;
  tile.widest_leaf_shift = 2;
  for (u32 level = 1; level < grid.root().level && cell_size(level - 1) < 1.01 * largest_limit;
       ++level) {
    tile.widest_leaf_shift += 2;
  }

  tile.frame_centre[0] = static_cast<float>(lens.centre.x);
  tile.frame_centre[1] = static_cast<float>(lens.centre.y);
  tile.samples = settings.shading == Shading::kNone ? 1 : settings.samples;
  tile.seed = settings.seed;
  tile.blends_occlusion = settings.blends_occlusion() ? 1 : 0;
  // A beam holds the rays of an ideal lens only.
  tile.has_beams = settings.has_beams && !settings.has_distortion ? 1 : 0;
  return tile;
}

WorldRay camera_ray(const Camera& camera, glm::dvec2 point, glm::uvec2 image_size) {
  const Lens lens = camera.lens_for(image_size);
  if (!lens.distorts()) return camera.ray_through(point, image_size);
  const Distortion distortion = distortion_of(lens);
  glm::vec2 ideal = (point - lens.centre) / lens.focal;
  undistort(&distortion, &ideal.x, &ideal.y);
  return camera.ray_through(glm::dvec2(ideal) * lens.focal + lens.centre, image_size);
}

std::optional<RayHit> RebasedRay::hit_of(const RayAnswer& answer) const {
  if (answer.t < 0) return std::nullopt;
  return RayHit{distance_at_origin + answer.t * distance_per_t,
                {answer.voxel[0] % kMaxResolution, answer.voxel[1], answer.voxel[2]},
                static_cast<int>(answer.voxel[0] >> 30)};
}

RebasedRay rebase(const Grid& grid, const WorldRay& ray) {
  const double length = glm::length(ray.direction);
  if (!std::isnormal(length)) throw Error("a ray needs a finite direction that is not zero");
  const glm::dvec3 origin = grid.to_voxels(ray.origin);
  const double near = depth_range(grid, origin, ray.direction / length).x;
  const double scale = 1 / largest(glm::abs(ray.direction));
  RebasedRay rebased{{}, near / length * grid.voxel_size, scale * grid.voxel_size};
  store_origin(origin + ray.direction * (near / length), rebased.query.cell, rebased.query.offset);
  store(ray.direction * scale, rebased.query.direction);
  return rebased;
}

}  // namespace octavo
