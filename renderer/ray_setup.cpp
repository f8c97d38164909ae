#include "renderer/ray_setup.h"

#include "octree/error.h"

namespace octavo {
namespace {

// Keeps the kernels' products finite.
constexpr double kFarthestVoxels = 0x1p50;
const glm::dvec3 kSunWithYUp(-0.32, 0.86, 0.22);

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

}  // namespace

Tile describe_frame(const Header& header, const Camera& camera, const ImageSettings& settings) {
  const Grid grid = header.grid();
  const auto [right, up, forward] = camera.basis();
  const glm::dvec3 eye = grid.to_voxels(camera.eye);
  const glm::dvec2 half_image = glm::dvec2(settings.size) / 2.0;
  // The width of a pixel is pixel_size + pixel_slope * depth.
  const double pixel_size = camera.ortho_height.value_or(0) / grid.voxel_size / settings.size.y;
  const double pixel_slope = camera.ortho_height ? 0 : camera.tan_half_fov() / half_image.y;
  const glm::dvec3 spread = glm::abs(right) * half_image.x + glm::abs(up) * half_image.y;
  const double scale = 1 / largest(glm::abs(forward) + spread * pixel_slope);
  const glm::dvec2 depths = depth_range(grid, eye, forward);

  Tile tile{};
  store_origin(eye + forward * depths.x, tile.origin_cell, tile.origin);
  store(right * (pixel_size + pixel_slope * depths.x), tile.origin_per_x);
  store(-up * (pixel_size + pixel_slope * depths.x), tile.origin_per_y);
  store(forward * scale, tile.direction);
  store(right * pixel_slope * scale, tile.direction_per_x);
  store(-up * pixel_slope * scale, tile.direction_per_y);
  tile.last_time = static_cast<float>((depths.y - depths.x) / scale * 1.01);
  tile.depth_at_origin = static_cast<float>(depths.x * grid.voxel_size);
  tile.depth_per_t = static_cast<float>(scale * grid.voxel_size);

  store(eye - grid.root().size() / 2.0, tile.lod_eye);
  store(forward, tile.lod_forward);
  tile.lod_size = static_cast<float>(std::min(settings.lod_pixels * pixel_size, kFarthestVoxels));
  tile.lod_size_per_depth = static_cast<float>(std::min(settings.lod_pixels * pixel_slope, 1e3));
  const double farthest = glm::length(eye - grid.root().size() / 2.0) + grid.root().size();
  const double largest_limit = tile.lod_size + tile.lod_size_per_depth * farthest;
  tile.widest_leaf_shift = 2;
  for (u32 level = 1; level < grid.root().level && cell_size(level - 1) < 1.01 * largest_limit;
       ++level) {
    tile.widest_leaf_shift += 2;
  }

  const u32 up_axis = settings.up_axis.value_or(header.up_axis);
  store(glm::normalize(from_y_up(kSunWithYUp, up_axis)), tile.sun);
  store(from_y_up({0, 1, 0}, up_axis), tile.up);
  tile.frame_centre[0] = static_cast<float>(half_image.x);
  tile.frame_centre[1] = static_cast<float>(half_image.y);
  tile.samples = settings.samples;
  tile.seed = settings.seed;
  tile.has_depth = settings.has_depth ? 1 : 0;
  tile.has_beams = settings.has_beams ? 1 : 0;
  return tile;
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
