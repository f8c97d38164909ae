#include <deque>

#include "octree/io/machine.h"
#include "renderer/cli/commands.h"
#include "renderer/cli/json.h"
#include "renderer/cli/options.h"
#include "renderer/cli/terminal.h"
#include "renderer/image.h"
#include "renderer/renderer.h"

namespace octavo {
namespace {

struct RenderArguments {
  BuildRequest request;
  std::vector<CLI::Option*> shaping_options;
  const CLI::Option* up_option = nullptr;
  std::string output;
  std::string stats_path;
  std::string extra_outputs;
  std::string extra_format;
  std::string device;
  CameraWish camera;
  ImageSettings settings;
  RenderLimits limits;
};

void print_devices(bool as_json) {
  const std::vector<DeviceInfo> devices = list_devices();
  const size_t default_index = choose_device(devices, "").index;
  Json list = Json::array();
  for (const DeviceInfo& device : devices) {
    list.push_back({{"index", device.index},
                    {"name", device.name},
                    {"type", device.kind_name()},
                    {"platform", device.platform},
                    {"driver", device.driver},
                    {"compute_units", device.compute_units},
                    {"memory_bytes", device.memory_bytes},
                    {"max_allocation_bytes", device.max_allocation_bytes},
                    {"default", device.index == default_index}});
    if (as_json) continue;
    fmt::print("{}: {} ({}, {}), {}, allocations up to {}{}\n", device.index, device.name,
               device.kind_name(), device.platform, format_bytes(device.memory_bytes),
               format_bytes(device.max_allocation_bytes),
               device.index == default_index ? ", the default" : "");
  }
  if (as_json) fmt::print("{}", json_text(list));
}

// What --memory leaves for the renderer once the image has its share.
u64 host_bytes_beside_image(const RenderArguments& arguments) {
  const u64 cap = arguments.request.memory_bytes.value_or(usable_memory_bytes() / 2);
  const u64 image = Image::peak_bytes(arguments.settings);
  if (cap < image + RenderLimits::kMinHostBytes) {
    throw Error("an image of {}x{} needs --memory {} or more", arguments.settings.size.x,
                arguments.settings.size.y, format_size_option(image + RenderLimits::kMinHostBytes));
  }
  return cap - image;
}

// All are created before the work starts, and committed after all of it has succeeded.
class Outputs {
 public:
  explicit Outputs(const RenderArguments& arguments) {
    if (extension_of(arguments.output) != ".png") {
      throw CLI::ValidationError("--output", "the name must end in .png");
    }
    image = &add(arguments.output);
    if (arguments.settings.has_depth)
      depth = &add(Path(arguments.output).replace_extension(".depth.npy"));
    if (!arguments.stats_path.empty()) stats = &add(arguments.stats_path);
  }

  void refuse_to_replace(std::span<const Path> inputs) const {
    for (const OutputFile& file : files_) file.refuse_to_replace(inputs);
  }
  void commit() {
    for (OutputFile& file : files_) file.commit();
  }

  OutputFile* image = nullptr;
  OutputFile* depth = nullptr;
  OutputFile* stats = nullptr;

 private:
  OutputFile& add(const Path& path) {
    OutputFile& added = files_.emplace_back(path);
    for (const OutputFile& other : files_) {
      if (&other != &added && other.path() == added.path())
        throw Error("two outputs are both {}", path.string());
    }
    return added;
  }

  std::deque<OutputFile> files_;
};

File open_scene(const RenderArguments& arguments, const Outputs& outputs, Reporter& reporter) {
  const BuildRequest& request = arguments.request;
  const Path first = request.inputs[0];
  const auto check_inputs = [&](std::span<const Path> inputs) {
    outputs.refuse_to_replace(inputs);
  };
  if (request.inputs.size() > 1 ||
      (extension_of(first) != ".octavo" && !OctreeFile::has_magic(first))) {
    return build_temporary(request, outputs.image->path().parent_path(), check_inputs, reporter);
  }
  for (const CLI::Option* option : arguments.shaping_options) {
    if (option->count() > 0)
      throw CLI::ValidationError(option->get_name(), first.string() + " is built already");
  }
  check_inputs(std::array{first});
  return File::open(first);
}

Json stats_json(const DeviceInfo& device, const RenderStats& stats, const OctreeFile& file) {
  return {{"device", device.name},
          {"mapping", stats.is_paged ? "paged" : "resident"},
          {"chunks", stats.chunks},
          {"pool_bytes", stats.pool_bytes},
          {"device_bytes", stats.device_bytes},
          {"pages_loaded", stats.pages_loaded},
          {"pages_evicted", stats.pages_evicted},
          {"bytes_read", file.bytes_read()},
          {"rays", stats.rays},
          {"launches", stats.launches},
          {"longest_launch_seconds", stats.longest_launch_seconds},
          {"kernel_seconds", stats.kernel_seconds},
          {"device_start_seconds", stats.device_seconds}};
}

void render(RenderArguments& arguments) {
  const Stopwatch stopwatch;
  ImageSettings& settings = arguments.settings;
  settings.has_depth = !arguments.extra_outputs.empty();
  arguments.limits.host_bytes = host_bytes_beside_image(arguments);
  Outputs outputs(arguments);
  const DeviceInfo device = choose_device(list_devices(), arguments.device);
  TerminalReporter reporter;
  const OctreeFile file(open_scene(arguments, outputs, reporter));
  release_free_memory();
  if (arguments.up_option->count() > 0) settings.up_axis = arguments.request.options.up_axis;
  const Camera camera = arguments.camera.resolve(file.header(), settings);

  reporter.say("device: " + device.name);
  Renderer renderer(file, device, settings, arguments.limits, reporter);
  Image image(settings);
  renderer.render(std::array{camera}, [&](const TilePixels& tile) { image.paste(tile); });

  write_png(image, *outputs.image);
  if (outputs.depth != nullptr) write_depth_npy(image, *outputs.depth);
  if (outputs.stats != nullptr) {
    Json stats = stats_json(device, renderer.stats(), file);
    stats["total_seconds"] = stopwatch.seconds();
    outputs.stats->append(json_text(stats));
  }
  outputs.commit();
}

}  // namespace

void add_render_commands(CLI::App& app) {
  CLI::App* devices = app.add_subcommand("devices", "List the OpenCL devices");
  const CLI::Option* json_flag = devices->add_flag("--json")->description("Print JSON");
  devices->callback([json_flag] { print_devices(json_flag->count() > 0); });

  const auto arguments = std::make_shared<RenderArguments>();
  CLI::App* command =
      app.add_subcommand("render", "Draw an octree file, or anything that build takes");
  command->callback([arguments] { render(*arguments); });
  command
      ->add_option("INPUT", arguments->request.inputs, "An .octavo file, or inputs to build first")
      ->required();
  command->add_option("-o,--output", arguments->output, "The .png file to write")->required();
  add_camera_options(*command, arguments->camera);
  add_image_options(*command, arguments->settings);
  command
      ->add_option("--aov", arguments->extra_outputs,
                   "Also write IMAGE.depth.npy: camera Z, 0 for a miss")
      ->check(CLI::IsMember({"depth"}));
  command->add_option("--aov-format", arguments->extra_format, "The format of that file")
      ->check(CLI::IsMember({"npy"}));
  command->add_option("--stats", arguments->stats_path, "Write counts and times to this JSON file");
  add_device_options(*command, arguments->device, arguments->limits);
  add_size_option(
      *command, "--memory", arguments->request.memory_bytes, RenderLimits::kMinHostBytes,
      "A cap on the host, the driver and the pool aside (default: half of the machine's)");
  arguments->shaping_options = add_build_options(*command, arguments->request);
  arguments->up_option = command->get_option("--up");
}

}  // namespace octavo
