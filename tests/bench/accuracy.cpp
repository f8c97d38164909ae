#include "octree/base/color.h"
#include "renderer/session/image.h"
#include "tests/bench/bench.h"
#include "tests/bench/peers.h"

namespace octavo::bench {
namespace {

// Depths that are farther apart than this, in voxels or in pixels, are of two surfaces, on either
// side of an outline.
constexpr double kSameSurface = 3;
constexpr u32 kBlockSide = 16;

Image draw(Session& session, const ImageSettings& settings, const Camera& camera) {
  session.configure(settings);
  Image image;
  session.render({&camera, 1}, [&](const TilePixels& tile) { image.paste(tile); });
  return image;
}

// `unit_at` gives the length that errors are measured in, at a depth. A miss has a depth of 0.
Json compare_depths(const Image& image, const std::function<double(size_t)>& true_depth,
                    const std::function<double(double)>& unit_at) {
  double hits = 0;
  double true_hits = 0;
  double holes = 0;
  double alike = 0;
  double sum = 0;
  double absolute_sum = 0;
  for (size_t pixel = 0; pixel < image.planes[kDepthPlane].size(); ++pixel) {
    const double depth = image.depth(pixel);
    const double truth = true_depth(pixel);
    hits += depth > 0 ? 1 : 0;
    if (truth == 0) continue;
    true_hits += 1;
    const double error = (depth - truth) / unit_at(truth);
    if (depth == 0 || error > kSameSurface) holes += 1;
    if (depth == 0 || std::abs(error) > kSameSurface) continue;
    alike += 1;
    sum += error;
    absolute_sum += std::abs(error);
  }
  return {{"mean_error", absolute_sum / alike},
          {"bias", sum / alike},
          {"mask_percent", 100 * (hits / true_hits - 1)},
          {"other_surface_percent", 100 * (1 - alike / true_hits)},
          {"hole_percent", 100 * holes / true_hits}};
}

// Of linear light. Blocks that are nearly black would have any ratio.
Json compare_brightness(const Image& image, const Image& truth) {
  const glm::uvec2 blocks = image.size / kBlockSide;
  std::vector<double> errors;
  for (u32 block = 0; block < blocks.x * blocks.y; ++block) {
    std::array<double, 2> sums{};
    bool has_hit = false;
    for (u32 at = 0; at < kBlockSide * kBlockSide; ++at) {
      const size_t pixel = size_t{block / blocks.x * kBlockSide + at / kBlockSide} * image.size.x +
                           size_t{block % blocks.x} * kBlockSide + at % kBlockSide;
      sums[0] += sum_lanes(Srgb::tables().to_linear(image.planes[kColorPlane][pixel]));
      sums[1] += sum_lanes(Srgb::tables().to_linear(truth.planes[kColorPlane][pixel]));
      has_hit = has_hit || truth.depth(pixel) > 0;
    }
    if (has_hit && sums[1] > 0.01 * kBlockSide * kBlockSide)
      errors.push_back(100 * std::abs(sums[0] / sums[1] - 1));
  }
  if (errors.empty()) return nullptr;
  std::sort(errors.begin(), errors.end());
  return {{"median", errors[errors.size() / 2]},
          {"99th_percentile", errors[errors.size() * 99 / 100]},
          {"most", errors.back()}};
}

#ifdef OCTAVO_WITH_EMBREE
Json against_triangles(const Arguments& arguments, const Grid& grid, const Camera& camera,
                       const Image& image) {
  const std::vector<glm::vec3> corners = read_corners(arguments.build, grid);
  if (corners.empty()) return nullptr;
  std::vector<PeerRay> rays;
  std::vector<double> depth_per_voxel;
  for (u32 y = 0; y < image.size.y; ++y) {
    for (u32 x = 0; x < image.size.x; ++x) {
      const WorldRay ray = camera.ray_through({x + 0.5, y + 0.5}, image.size);
      rays.push_back(peer_ray(grid, ray));
      depth_per_voxel.push_back(glm::dot(glm::normalize(ray.direction), camera.basis().forward) *
                                grid.voxel_size);
    }
  }
  std::vector<float> distances(rays.size());
  make_embree_tracer(corners)(rays, distances);
  return compare_depths(
      image,
      [&](size_t pixel) { return std::max(distances[pixel], 0.0F) * depth_per_voxel[pixel]; },
      [&](double) { return grid.voxel_size; });
}
#endif

Json run(const Arguments& arguments) {
  const OctreeFile file(open_or_build(arguments.build));
  const Grid grid = file.header().grid();
  const Camera camera = arguments.rig(file).single();
  ImageSettings settings = arguments.image;
  settings.has_depth = true;
  Reporter silent;
  RenderLimits limits = arguments.limits;
  limits.mapping = RenderLimits::Mapping::kPaged;
  Session session(file, choose_device(list_devices(), arguments.device), settings, limits, silent);
  const Image usual = draw(session, settings, camera);
  Json result = {{"voxels", file.header().voxel_count},
                 {"percent_of_file_read", 100 * static_cast<double>(file.bytes_read()) /
                                              static_cast<double>(file.header().file_bytes())}};
#ifdef OCTAVO_WITH_EMBREE
  if (!arguments.skips_peers && !OctreeFile::has_magic(arguments.build.inputs[0].name))
    result["against_triangles"] = against_triangles(arguments, grid, camera, usual);
#endif
  settings.lod_pixels = 0;
  const Image exact = draw(session, settings, camera);
  const double focal = camera.lens_for(settings.size).focal.y;
  result["against_lod_0"] = compare_depths(
      usual, [&](size_t pixel) { return exact.depth(pixel); },
      [&](double depth) { return (camera.ortho_height ? 1 : depth) / focal; });
  if (settings.shading != Shading::kNone)
    result["block_error_percent"] = compare_brightness(usual, exact);
  return result;
}

}  // namespace

void add_accuracy_command(CLI::App& app) {
  const auto arguments = std::make_shared<Arguments>();
  arguments->image.samples = 16;
  CLI::App* command =
      add_command(app, "accuracy", "A picture against the triangles, and against full detail",
                  arguments, [arguments] { return run(*arguments); });
  add_drawing_settings(*command, *arguments);
}

}  // namespace octavo::bench
