#pragma once

#include "renderer/session/image.h"
#include "renderer/session/session.h"
#include "tests/support/meshes.h"

namespace octavo::test {

/// The default device, as `octavo render` would choose it.
const DeviceInfo& test_device();

Camera looking(const glm::dvec3& eye, const glm::dvec3& target, double fov_degrees = 50);

/// Small, with depth.
ImageSettings test_settings(Shading shading, double lod_pixels, glm::uvec2 size = {100, 76});

RenderLimits resident();
RenderLimits paged(std::optional<u64> device_bytes);

struct Rendered {
  std::vector<Image> images;
  RenderStats stats;
};

Rendered render(const OctreeFile& file, const std::vector<Camera>& cameras,
                const ImageSettings& settings, const RenderLimits& limits = {},
                const DeviceInfo& device = test_device());

/// sRGB, red lowest.
u32 color_at(const Image& image, u32 x, u32 y);
size_t hit_count(const Image& image);
/// Of linear light, over a square of pixels.
double mean_brightness(const Image& image, glm::uvec2 corner, u32 side);

/// Coloured litter over a floor, 1024 voxels wide: a few hundred pages, built once.
const OctreeFile& busy_scene();
/// From above, from inside, and from the far side.
std::vector<Camera> busy_views();

}  // namespace octavo::test
