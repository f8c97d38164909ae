#include "renderer/session/renderer.h"

#include <cstring>
#include <map>

#include "octree/base/color.h"
#include "renderer/api/bridge.h"
#include "renderer/output/aov_file.h"
#include "scenes/cameras/rigs.h"

namespace octavo::v1 {
namespace {

std::vector<AovFile> files_of(const RenderOptions& options) {
  std::vector<AovFile> outputs = {{Aov::kColor, Format::kPng, true}};
  if (options.has_depth) outputs.push_back({Aov::kDepth, Format::kNpy});
  if (options.has_normals) outputs.push_back({Aov::kNormal, Format::kNpy});
  return outputs;
}

ImageSettings settings_of(const RenderOptions& options) {
  constexpr std::array kShadings = {octavo::Shading::kFlat, octavo::Shading::kLit,
                                    octavo::Shading::kPath};
  ImageSettings settings;
  settings.size = {options.width.value_or(settings.size.x),
                   options.height.value_or(settings.size.y)};
  if (options.shading) settings.shading = kShadings.at(static_cast<size_t>(*options.shading));
  settings.samples = options.samples.value_or(settings.default_samples());
  settings.seed = options.seed.value_or(settings.seed);
  settings.lod_pixels = options.lod_pixels.value_or(settings.lod_pixels);
  Lighting& lighting = settings.lighting;
  lighting.sun = to_glm(options.sun);
  lighting.sun_strength = options.sun_strength;
  lighting.sky_strength = options.sky_strength.value_or(lighting.sky_strength);
  lighting.environment = options.environment;
  settings.exposure_stops = options.exposure_stops.value_or(settings.exposure_stops);
  if (options.background) {
    const Float4 light = Srgb::tables().to_linear(load_value(options.background->data()));
    settings.background = {Background::Kind::kColor, {light[0], light[1], light[2]}};
  }
  if (options.is_transparent) settings.background = {Background::Kind::kTransparent, {}};
  prepare_for(files_of(options), settings);
  return settings;
}

RenderLimits limits_of(const RenderOptions& options) {
  RenderLimits limits;
  limits.device_bytes = options.device_memory_bytes;
  limits.host_bytes = options.memory_bytes;
  limits.expected_frames = options.expected_frames.value_or(limits.expected_frames);
  return limits;
}

CameraOptions options_of(const Camera& camera) {
  CameraOptions options{{}, to_glm(camera.eye), to_glm(camera.target), to_glm(camera.up)};
  options.camera.fov_degrees = camera.fov_degrees.value_or(options.camera.fov_degrees);
  options.camera.ortho_height = camera.ortho_height;
  return options;
}

Image image_of(const octavo::Image& planes, std::span<const AovFile> outputs) {
  Image image{planes.size.x, planes.size.y, {}, {}, {}};
  std::vector<u8> buffer;
  for (const AovFile& output : outputs) {
    const std::span<const u8> bytes = output.rows_of(planes, buffer);
    if (output.aov == Aov::kColor) {
      image.rgba.assign(bytes.begin(), bytes.end());
      continue;
    }
    std::vector<float>& values = output.aov == Aov::kDepth ? image.depth : image.normals;
    values.resize(bytes.size() / sizeof(float));
    std::memcpy(values.data(), bytes.data(), bytes.size());
  }
  return image;
}

}  // namespace

struct Renderer::State {
  State(const Octree& source, const RenderOptions& options, const Listener& listener)
      : octree(source.state_),
        reporter(listener),
        outputs(files_of(options)),
        settings(settings_of(options)),
        device(choose_device(list_devices(), lower_case(options.device.value_or("")))),
        renderer(octree->file, device, settings, limits_of(options), reporter) {}

  std::shared_ptr<const Octree::State> octree;
  ListenerReporter reporter;
  std::vector<AovFile> outputs;
  ImageSettings settings;
  DeviceInfo device;
  octavo::Renderer renderer;
  octavo::Image spare;  // fresh memory would cost as much as the copy
};

Renderer::Renderer(const Octree& octree, const RenderOptions& options, const Listener& listener)
    : state_(std::make_unique<State>(octree, options, listener)) {}
Renderer::Renderer(Renderer&&) noexcept = default;
Renderer& Renderer::operator=(Renderer&&) noexcept = default;
Renderer::~Renderer() = default;

std::string Renderer::device_name() const { return state_->device.name; }

Image Renderer::render(const Camera& camera) {
  Image result;
  render({&camera, 1}, [&](size_t, Image image) { result = std::move(image); });
  return result;
}

void Renderer::render(std::span<const Camera> cameras,
                      const std::function<void(size_t, Image)>& sink) {
  State& state = *state_;
  const ImageSettings& settings = state.settings;
  std::vector<octavo::Camera> placed;
  for (const Camera& camera : cameras) {
    try {
      const octavo::Camera own =
          Rig(options_of(camera), state.octree->file, {}, settings.size).single();
      describe_frame(state.octree->file.header(), own, settings);
      placed.push_back(own);
    } catch (const Error& cause) {
      throw Error("camera {}: {}", placed.size(), cause.what());
    }
  }
  state.reporter.begin_phase("rendering", placed.size() * settings.pixel_count() * settings.samples,
                             "samples");
  std::map<size_t, octavo::Image> unfinished;
  state.renderer.render(placed, [&](const TilePixels& tile) {
    unfinished.try_emplace(tile.region, std::move(state.spare)).first->second.paste(tile);
    if (!tile.is_last) return;
    state.spare = std::move(unfinished.extract(tile.region).mapped());
    sink(tile.region, image_of(state.spare, state.outputs));
  });
}

}  // namespace octavo::v1
