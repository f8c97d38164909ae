#include "renderer/cli/commands.h"
#include "renderer/cli/drawing_arguments.h"
#include "renderer/cli/terminal.h"
#include "renderer/output/frame_files.h"

namespace octavo {
namespace {

Format format_of(const Path& image) {
  for (const auto& [name, format] : kImageFormats) {
    if (extension_of(image) == "." + name) return format;
  }
  throw CLI::ValidationError("--output", "the name must end in .png, .jpg or .exr");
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

// All outputs are created before the work starts, and committed after all of it has succeeded.
void render(DrawingArguments& arguments) {
  const Stopwatch stopwatch;
  arguments.settle();
  ImageSettings& settings = arguments.settings;
  const std::vector<AovFile> aov_files = arguments.outputs(format_of(arguments.output));
  prepare_for(aov_files, settings);
  arguments.expect_memory(settings, FrameMemory::least_cap(settings, aov_files));
  const FrameMemory memory(settings, aov_files, arguments.memory_bytes());
  arguments.limits.host_bytes =
      arguments.memory_bytes() - memory.image_bytes - memory.encoding_bytes;

  FrameFiles files(aov_files, paths_of(arguments.output, aov_files), settings.size);
  std::deque<OutputFile>& outputs = files.outputs();
  OutputFile* stats_file =
      arguments.stats_path.empty() ? nullptr : &outputs.emplace_back(arguments.stats_path);
  for (const OutputFile& output : outputs) {
    if (stats_file != nullptr && &output != stats_file && output.path() == stats_file->path())
      throw Error("two outputs are both {}", arguments.stats_path);
  }
  for (OutputFile& output : outputs) output.claim();
  const DeviceInfo device = choose_device(list_devices(), arguments.device);
  TerminalReporter reporter;
  const auto check_inputs = [&](std::span<const Path> inputs) {
    for (const OutputFile& output : outputs) output.refuse_to_replace(inputs);
    if (stats_file != nullptr) check_stats_file(*stats_file, inputs);
  };
  const OctreeFile file(
      arguments.open_scene(outputs[0].path().parent_path(), check_inputs, reporter));
  const Camera camera = arguments.rig(file).single();

  reporter.say("device: " + device.name);
  Renderer renderer(file, device, settings, arguments.limits, reporter);
  reporter.begin_phase("rendering", settings.pixel_count() * settings.samples, "samples");
  files.draw(renderer, camera, memory);
  if (stats_file != nullptr) {
    Json stats = stats_json(std::array{device}, std::array{renderer.stats()}, file);
    stats["total_seconds"] = stopwatch.seconds();
    stats_file->append(json_text(stats));
  }
  files.commit(true);
}

}  // namespace

void add_render_command(CLI::App& app) {
  const auto arguments = std::make_shared<DrawingArguments>();
  CLI::App* command = app.add_subcommand("render", "Draw one picture");
  command->footer(R"(Examples:
  octavo render model.obj -o model.png
  octavo render city.octavo -o street.png --eye 10,2,40 --target 0,5,0 --device-memory 2G
  octavo render scene.json -o scene.exr --shading path --samples 256 --aov depth,normal)");
  command->callback([arguments] { render(*arguments); });
  command->add_option("-o,--output", arguments->output, "The .png, .jpg or .exr file to write")
      ->required();
  arguments->add_options(*command);
}

}  // namespace octavo
