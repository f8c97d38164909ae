#include "renderer/cli/drawing_arguments.h"

#include "octree/base/io/machine.h"
#include "renderer/cli/scene_file.h"
#include "renderer/output/frame_memory.h"

namespace octavo {
namespace {

const Choices<Aov> kAovs = {{"depth", Aov::kDepth},
                            {"normal", Aov::kNormal},
                            {"mask", Aov::kMask},
                            {"albedo", Aov::kAlbedo}};

}  // namespace

const Choices<Format> kImageFormats = {
    {"png", Format::kPng}, {"jpg", Format::kJpeg}, {"jpeg", Format::kJpeg}, {"exr", Format::kExr}};

void DrawingArguments::add_options(CLI::App& app) {
  command = &app;
  app.add_option("INPUT", request.inputs,
                 "An .octavo file, a .json scene, or inputs to build first")
      ->required();
  app.option_defaults()->group("Camera");
  add_camera_options(app, camera);
  app.option_defaults()->group("Image");
  add_image_options(app, settings);
  add_option(app, "--aov", kAovs.form(','), "Extra outputs, of the ray through each pixel's centre",
             [this](const std::string& text) {
               for (const std::string& name : parse_list(text)) aovs.insert(kAovs.find(name));
             });
  add_choice<Format>(app, "--aov-format", "Their format (default npy)", extra_format,
                     {{"npy", Format::kNpy}, {"exr", Format::kExr}, {"png", Format::kPng}});
  add_option(app, "--depth-scale", "S", "The steps of a depth PNG in one unit (default 1000)",
             positive_number(depth_scale));
  app.option_defaults()->group("Light");
  add_light_options(app, settings);
  app.option_defaults()->group("Resources");
  add_device_options(app, device, limits);
  add_size_option(
      app, "--memory", request.memory_bytes, RenderLimits::kMinHostBytes,
      "A cap on the host, the driver and the pool aside (default: half of the machine's)");
  app.add_option("--stats", stats_path, "Write counts and times to this JSON file");
  app.option_defaults()->group("Building");
  shaping_options = add_build_options(app, request);
}

void DrawingArguments::settle() {
  apply_scene_file(*command, request);
  if (command->count("--samples") == 0) settings.samples = settings.default_samples();
  settings.up_axis = request.options.up_axis;
  if (settings.lighting.environment) request.other_inputs.push_back(*settings.lighting.environment);
  if (settings.shading == Shading::kNone && aovs != std::set{Aov::kDepth})
    throw CLI::ValidationError("--shading", "none goes with --aov depth, and no other output");
}

std::vector<AovFile> DrawingArguments::outputs(Format format) const {
  const bool has_alpha = settings.background.kind == Background::Kind::kTransparent;
  if (has_alpha && format == Format::kJpeg)
    throw CLI::ValidationError("--background", "a JPEG cannot be transparent");
  std::vector<AovFile> files;
  if (settings.shading != Shading::kNone) files.push_back({Aov::kColor, format, has_alpha});
  for (const Aov aov : aovs) files.push_back({aov, extra_format, false, depth_scale});
  return files;
}

bool DrawingArguments::builds() const {
  const Path first = request.inputs[0];
  return request.inputs.size() > 1 ||
         (extension_of(first) != ".octavo" && !OctreeFile::has_magic(first));
}

void DrawingArguments::expect_memory(const ImageSettings& frames, u64 least_bytes) const {
  if (builds() && request.memory_bytes && least_bytes <= MemoryPlan::kMinCapBytes)
    (void)MemoryPlan(request.memory_bytes, {});
  FrameMemory::expect_cap(frames, memory_bytes(), least_bytes);
}

File DrawingArguments::open_scene(const Path& output_directory, const InputCheck& check_inputs,
                                  Reporter& reporter) const {
  // Before a long build, not after it.
  if (settings.lighting.environment) (void)File::open(*settings.lighting.environment);
  const Path first = request.inputs[0];
  if (builds()) {
    File built = build_temporary(request, output_directory, check_inputs, reporter);
    release_free_memory();
    return built;
  }
  for (const CLI::Option* option : shaping_options) {
    if (option->count() > 0)
      throw CLI::ValidationError(option->get_name(), first.string() + " is built already");
  }
  check_inputs(request.other_inputs);
  check_inputs(std::array{first});
  return File::open(first);
}

u64 DrawingArguments::memory_bytes() const {
  return request.memory_bytes.value_or(usable_memory_bytes() / 2);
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

}  // namespace octavo
