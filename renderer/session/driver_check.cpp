#include "renderer/session/driver_check.h"

#include <utility>

#include "octree/builder/encode/octree_writer.h"
#include "renderer/session/device_state.h"
#include "renderer/session/image.h"
#include "renderer/session/ray_setup.h"
#include "renderer/session/tile_scheduler.h"

namespace octavo {
namespace {

// The scene is a wall across the left half of one brick, seen straight on.
constexpr u32 kWallColor = 0x2060C8;
constexpr int kWallZ = 5;
constexpr double kWallDepth = 14;
constexpr u32 kSide = 8;  // of the picture
// Lit and path-traced colours are estimates.
constexpr float kColorTolerance = 24;

File wall_file(bool has_surface) {
  const Grid grid{glm::dvec3(0), 1, glm::ivec3(Brick::kSize)};
  Header header;
  header.set_grid(grid);
  header.add_channels(1U << CHANNEL_COLOR | (has_surface ? 1U << CHANNEL_SURFACE : 0));
  const Encoding encoding(header);
  const auto brick = std::make_unique<Brick>(encoding);
  brick->start(grid, grid.root(), Brick::Paint{kWallColor, 0});
  for (int y = 0; y < Brick::kSize; ++y) {
    for (int x = 0; x < Brick::kSize / 2; ++x) brick->set(Brick::index_of({x, y, kWallZ}));
  }
  const Slab top{{0, 0, 1, 0}, {kWallZ + 1, kWallZ + 1}};
  brick->end_patch(std::array{Patch::of_slab(top, Bounds::cube(Float4{}, Brick::kSize), 1)});
  BrickRun run;
  brick->finish(run);
  PagePacker packer(grid.root().level, encoding);
  std::vector<FilledPage> pages;
  packer.add(run, pages);
  header.root = packer.finish(pages);
  header.voxel_count = run.voxel_count;

  File file = File::in_memory("the scene that checks the driver");
  ScratchSpace scratch({}, kGiB);
  OctreeWriter writer(file, "", scratch);
  for (const FilledPage& page : pages) writer.add(StoredPage(page, encoding.records));
  writer.finish(header);
  return file;
}

// Under a white sky alone, every shading shows the wall's own colour.
ImageSettings settings_for_check(const Variant& variant) {
  ImageSettings settings;
  settings.size = {kSide, kSide};
  settings.shading = static_cast<Shading>(variant.shading);
  settings.samples = 2;
  settings.lod_pixels = 0;
  settings.lighting.sky = glm::dvec3(1);
  settings.lighting.sun_strength = 0;
  settings.background.kind = Background::Kind::kColor;
  settings.has_tone_map = false;
  settings.has_depth = true;
  settings.has_distortion = variant.has_lens;
  return settings;
}

bool shows_wall(const Image& image) {
  for (size_t pixel = 0; pixel < size_t{kSide} * kSide; ++pixel) {
    const bool is_wall = pixel % kSide < kSide / 2;
    if (!(std::abs(image.depth(pixel) - (is_wall ? kWallDepth : 0)) < 0.01)) return false;
    // Samples of the two middle columns cross the wall's edge.
    if (image.planes[kColorPlane].empty() || (pixel + 1) % kSide / 2 == kSide / 4) continue;
    const Float4 error =
        unpack_bytes(image.planes[kColorPlane][pixel]) - unpack_bytes(is_wall ? kWallColor : 0);
    if (dot3(error, error) > kColorTolerance * kColorTolerance) return false;
  }
  return true;
}

Camera facing_the_wall() {
  Camera camera;
  camera.target = {Brick::kSize / 2, Brick::kSize / 2, kWallZ + 1};
  camera.eye = camera.target + glm::dvec3(0, 0, kWallDepth);
  return camera;
}

Image draw(FrameLoop& loop, const DevicePlan& plan, const Header& header,
           const ImageSettings& settings) {
  std::optional region = FrameRegion{0, facing_the_wall()};
  const RegionSource next_region = [&] { return std::exchange(region, std::nullopt); };
  TileScheduler scheduler(header, settings, next_region);
  Image image;
  Reporter silent;
  Interruption interruption;
  LoopStats unused;
  loop.run([&] { return scheduler.next(plan.frames.tile_size); },
           [&](const TilePixels& tile) { image.paste(tile); }, silent, interruption, unused);
  interruption.throw_cause();
  return image;
}

// The same depths, from a query for each pixel.
Image query(QueryLoop loop, const Grid& grid) {
  std::vector<RebasedRay> rays;
  std::vector<RayQuery> queries;
  for (u32 y = 0; y < kSide; ++y) {
    for (u32 x = 0; x < kSide; ++x) {
      const WorldRay ray = facing_the_wall().ray_through({x + 0.5, y + 0.5}, {kSide, kSide});
      queries.push_back(rays.emplace_back(rebase(grid, ray)).query);
    }
  }
  std::vector<RayAnswer> answers(rays.size());
  Interruption none;
  LoopStats unused;
  loop.run(queries, answers, none, unused);
  Image image;
  for (size_t index = 0; index < rays.size(); ++index) {
    const double depth = rays[index].hit_of(answers[index]).value_or(RayHit{}).distance;
    image.planes[kDepthPlane].push_back(std::bit_cast<u32>(static_cast<float>(depth)));
  }
  return image;
}

}  // namespace

void check_driver(const std::shared_ptr<Device>& device, const cl::Program& program,
                  const Variant& variant) {
  const OctreeFile file(wall_file(variant.has_surface));
  const ImageSettings settings = settings_for_check(variant);
  RenderLimits limits;
  limits.device_bytes = RenderLimits::kMinDeviceBytes;
  limits.host_bytes = RenderLimits::kMinHostBytes;
  limits.mapping =
      variant.is_paged ? RenderLimits::Mapping::kPaged : RenderLimits::Mapping::kResident;
  LightCache lights;
  LightingData lighting(file, settings, RenderLimits::kMinHostBytes, lights);
  // Kernels that are built for lamps need one. This one is behind the wall, and lights nothing.
  Lamp& lamp = lighting.parameters.lamps[lighting.parameters.lamp_count++];
  lamp.size[0] = lamp.size[1] = lamp.size[2] = lamp.probability = lamp.probability_per_volume = 1;
  const DeviceInfo& info = device->info;
  const DevicePlan plan(info, limits, settings, file.header().page_count, lighting.bytes());
  DeviceState state(device);
  state.open_pool(plan, program, file);
  const Image image =
      variant.answers_queries
          ? query(state.open_queries(plan, program, settings.pixel_count()), file.header().grid())
          : draw(state.open_frames(plan, program, lighting), plan, file.header(), settings);
  if (shows_wall(image)) return;
  throw SystemFailure(
      "the OpenCL driver of {} ({} {}) draws a known scene wrongly: update it, or choose another "
      "device with --device",
      info.name, info.platform, info.driver);
}

}  // namespace octavo
