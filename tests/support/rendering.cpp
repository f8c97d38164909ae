#include "tests/support/rendering.h"

#include "octree/base/color.h"

namespace octavo::test {

const DeviceInfo& test_device() {
  static const DeviceInfo device = choose_device(list_devices(), "");
  return device;
}

Camera looking(const glm::dvec3& eye, const glm::dvec3& target, double fov_degrees) {
  Camera camera;
  camera.eye = eye;
  camera.target = target;
  camera.fov_degrees = fov_degrees;
  return camera;
}

ImageSettings test_settings(Shading shading, double lod_pixels, glm::uvec2 size) {
  ImageSettings settings;
  settings.size = size;
  settings.shading = shading;
  settings.lod_pixels = lod_pixels;
  settings.has_depth = true;
  return settings;
}

RenderLimits resident() {
  RenderLimits limits;
  limits.mapping = RenderLimits::Mapping::kResident;
  return limits;
}

RenderLimits paged(std::optional<u64> device_bytes) {
  RenderLimits limits;
  limits.mapping = RenderLimits::Mapping::kPaged;
  limits.device_bytes = device_bytes;
  return limits;
}

Rendered render(const OctreeFile& file, const std::vector<Camera>& cameras,
                const ImageSettings& settings, const RenderLimits& limits,
                const DeviceInfo& device) {
  Reporter silent;
  Session session(file, device, settings, limits, silent);
  std::vector<Image> images(cameras.size());
  session.render(cameras, [&](const TilePixels& tile) { images[tile.region].paste(tile); });
  return {images, session.stats()};
}

u32 color_at(const Image& image, u32 x, u32 y) {
  return image.planes[kColorPlane][size_t{y} * image.size.x + x] & kWhite;
}

size_t hit_count(const Image& image) {
  const std::vector<u32>& depths = image.planes[kDepthPlane];
  return depths.size() - static_cast<size_t>(std::count(depths.begin(), depths.end(), 0));
}

double mean_brightness(const Image& image, glm::uvec2 corner, u32 side) {
  double sum = 0;
  for (u32 at = 0; at < side * side; ++at)
    sum += sum_lanes(
        Srgb::tables().to_linear(color_at(image, corner.x + at % side, corner.y + at / side)));
  return sum / (3 * side * side);
}

const OctreeFile& busy_scene() {
  static const OctreeFile file = [] {
    Random random(5);
    Mesh mesh;
    mesh.add_litter(random, 1150, 1024)
        .use(0x70A0C0)
        .add_quad({0, 0, 0}, {1024, 30, 0}, {0, 20, 1024});
    return OctreeFile(build(mesh, in_unit_voxels(1024)));
  }();
  return file;
}

std::vector<Camera> busy_views() {
  return {looking({1500, 1400, 1900}, {512, 400, 512}),
          looking({500, 300, 520}, {100, 100, 0}, 100),
          looking({-700, 500, -900}, {512, 400, 512})};
}

}  // namespace octavo::test
