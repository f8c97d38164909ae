#include "renderer/jobs/drawing.h"

#include <glm/trigonometric.hpp>

#include "octree/base/io/machine.h"
#include "renderer/output/frame_memory.h"
#include "scenes/settings/kinds.h"
#include "scenes/settings/table.h"

namespace octavo {
namespace {

bool needs_build(const Scene& scene) {
  const std::vector<Input>& inputs = scene.build.inputs;
  return inputs.size() != 1 ||
         (extension_of(inputs[0].name) != ".octavo" && !OctreeFile::has_magic(inputs[0].name));
}

Picture picture_of(const Scene& scene) {
  const CameraOptions& options = scene.camera;
  const double rows = scene.image.size.y * options.zoom;
  Picture picture{std::max(scene.image.size.x, scene.image.size.y) * options.zoom,
                  options.eye,
                  options.target,
                  2 * std::tan(glm::radians(options.camera.fov_degrees) / 2) / rows,
                  {}};
  if (options.camera.ortho_height) picture.pixel_size = *options.camera.ortho_height / rows;
  return picture;
}

}  // namespace

std::vector<AovFile> aov_files_of(const Scene& scene, Format format) {
  const OutputSettings& outputs = scene.outputs;
  const bool has_colors = scene.image.shading != Shading::kNone;
  if (!has_colors && outputs.aovs != std::set{Aov::kDepth})
    throw UsageError("--shading: none goes with --aov depth, and no other output");
  const bool has_alpha = scene.image.background.kind == Background::Kind::kTransparent;
  if (has_alpha && format == Format::kJpeg)
    throw UsageError("--background: a JPEG cannot be transparent");
  std::vector<AovFile> files;
  if (has_colors) files.push_back({Aov::kColor, format, has_alpha});
  for (const Aov aov : outputs.aovs)
    files.push_back({aov, outputs.aov_format, false, outputs.depth_scale});
  return files;
}

std::vector<Path> paths_of(const Path& image, std::span<const AovFile> aov_files) {
  std::vector<Path> paths;
  for (const AovFile& output : aov_files) {
    paths.push_back(image);
    if (output.aov != Aov::kColor)
      paths.back().replace_extension(
          fmt::format(".{}.{}", name_of(output.aov), extension_of(output.format)));
  }
  return paths;
}

void expect_memory(const Scene& scene, const ImageSettings& frames, u64 least_bytes) {
  if (needs_build(scene) && scene.build.memory_bytes && least_bytes <= MemoryPlan::kMinCapBytes)
    (void)MemoryPlan(scene.build.memory_bytes, {});
  FrameMemory::expect_cap(frames, scene.memory_bytes(), least_bytes);
}

File open_octree(const Scene& scene, const Path& output_directory, const InputCheck& check_inputs,
                 Reporter& reporter) {
  // Before a long build, not after it.
  if (scene.image.lighting.environment) (void)File::open(*scene.image.lighting.environment);
  if (needs_build(scene)) {
    BuildRequest request = scene.build;
    if (!scene.image.draws_cubes) request.options.picture = picture_of(scene);
    File built = build_temporary(request, output_directory, check_inputs, reporter);
    release_free_memory();
    return built;
  }
  const Input& input = scene.build.inputs[0];
  for (const std::string& name : scene.given) {
    if (find_setting(name).effect == Setting::Effect::kOctree)
      throw UsageError("--{}: {} is built already", name, input.name);
  }
  if (input.placement != Placement{})
    throw Error("{} is built already, and cannot be moved, turned or scaled", input.name);
  check_inputs(scene.build.other_inputs);
  check_inputs(std::array{Path(input.name)});
  return File::open(input.name);
}

void check_stats_file(const OutputFile& file, std::span<const Path> inputs) {
  constexpr std::string_view kStart = "{\n  \"device\"";
  file.refuse_to_replace(inputs);
  file.refuse_to_replace_other_than("a file of --stats", bytes_of(std::span(kStart)));
}

Json stats_json(std::span<const DeviceInfo> devices, std::span<const RenderStats> stats,
                const OctreeFile& file) {
  std::string names;
  for (const DeviceInfo& device : devices) names += (names.empty() ? "" : ", ") + device.name;
  const auto sum = [&]<typename Value>(Value RenderStats::*member) {
    Value total = 0;
    for (const RenderStats& one : stats) total += one.*member;
    return total;
  };
  bool is_paged = false;
  double longest_launch_seconds = 0;
  for (const RenderStats& one : stats) {
    is_paged = is_paged || one.is_paged;
    longest_launch_seconds = std::max(longest_launch_seconds, one.longest_launch_seconds);
  }
  return {{"device", names},
          {"mapping", is_paged ? "paged" : "resident"},
          {"chunks", sum(&RenderStats::chunks)},
          {"pool_bytes", sum(&RenderStats::pool_bytes)},
          {"device_bytes", sum(&RenderStats::device_bytes)},
          {"pages_loaded", sum(&RenderStats::pages_loaded)},
          {"pages_evicted", sum(&RenderStats::pages_evicted)},
          {"bytes_read", file.bytes_read()},
          {"rays", sum(&RenderStats::rays)},
          {"launches", sum(&RenderStats::launches)},
          {"longest_launch_seconds", longest_launch_seconds},
          {"kernel_seconds", sum(&RenderStats::kernel_seconds)},
          {"device_start_seconds", sum(&RenderStats::device_seconds)}};
}

Json camera_json(const Camera& camera) {
  const Kind<glm::dvec3> vector = vector3();
  Json settings = {{"eye", vector.write(camera.eye)},
                   {"target", vector.write(camera.target)},
                   {"camera-up", vector.write(camera.up)}};
  settings[camera.ortho_height ? "ortho" : "fov"] =
      camera.ortho_height.value_or(camera.fov_degrees);
  return settings;
}

}  // namespace octavo
