#include "renderer/batch/batch.h"
#include "renderer/cli/commands.h"
#include "renderer/cli/drawing_arguments.h"
#include "renderer/cli/terminal.h"
#include "scenes/cameras/camera_file.h"

namespace octavo {
namespace {

constexpr Range kFrameCounts{1, kMaxFrames};

struct BatchArguments : DrawingArguments {
  u32 orbit_count = 0;
  u32 sphere_count = 0;
  std::string camera_source;
  Format format = Format::kPng;
  BatchRequest batch;
};

Shard parse_shard(const std::string& text) {
  if (lower_case(text) == "auto") return Shard::from_environment();
  const auto numbers = parse_numbers(text, 2, '/');
  const u32 count = whole_in_range(numbers[1], kFrameCounts);
  if (numbers[0] >= count)
    throw Error("shards count from 0, so the last of {} is {}/{}", count, count - 1, count);
  return {whole_in_range(numbers[0], {0, kMaxFrames}), count, {}};
}

CameraFile read_camera_file(const BatchArguments& arguments, u32 up_axis) {
  Camera defaults = arguments.camera.camera;
  defaults.up = arguments.camera.up.value_or(from_y_up({0, 1, 0}, up_axis));
  const glm::uvec2 size = arguments.settings.size;
  CameraFile file = read_cameras(arguments.camera_source, defaults, size, arguments.memory_bytes());
  if (arguments.command->count("--size") == 0) return file;
  file.cameras.at = [size, given = file.cameras.at](size_t index) {
    Camera camera = given(index);
    if (camera.lens) camera.lens = camera.lens->resized(size);
    return camera;
  };
  return file;
}

CameraList cameras_of(const BatchArguments& arguments, const OctreeFile& file) {
  if (!arguments.camera_source.empty())
    return read_camera_file(arguments, arguments.settings.up_axis.value_or(file.header().up_axis))
        .cameras;
  const Rig rig = arguments.rig(file);
  return arguments.orbit_count > 0 ? rig.orbit(arguments.orbit_count)
                                   : rig.sphere(arguments.sphere_count);
}

// The batch's folder is made only once there is a scene, so temporary files go where it will be.
Path nearest_folder(const Path& directory) {
  Path folder = std::filesystem::absolute(directory);
  for (std::error_code absent;
       !std::filesystem::exists(folder, absent) && folder.has_relative_path();)
    folder = folder.parent_path();
  if (!std::filesystem::is_directory(folder))
    throw Error("cannot write in {}: it is not a folder", folder.string());
  return folder;
}

std::set<std::string> given_camera_options(const CLI::App& command) {
  std::set<std::string> names = {"--eye", "--target", "--camera-up", "--fov", "--ortho"};
  std::erase_if(names, [&](const std::string& name) { return command.count(name) == 0; });
  return names;
}

// Keyframes place their cameras, and other files give them lenses too. A scene file may have both
// a camera and cameras, so this is for what was typed.
void refuse_unused(const std::set<std::string>& options, const CameraFile& file) {
  for (const std::string& name : options) {
    if (name == "--eye" || name == "--target" || file.cameras.at(0).lens)
      throw CLI::ValidationError(name, "the cameras of --cameras have their own");
  }
}

void expect_memory(const BatchArguments& arguments, const Dataset& dataset) {
  ImageSettings settings = arguments.settings;
  dataset.prepare(settings);
  arguments.expect_memory(settings,
                          least_batch_cap(dataset, settings, arguments.batch.devices.size()));
}

void batch(BatchArguments& arguments) {
  const Stopwatch stopwatch;
  const std::set<std::string> typed = given_camera_options(*arguments.command);
  arguments.settle();
  if (arguments.orbit_count + arguments.sphere_count == 0 && arguments.camera_source.empty())
    throw CLI::RequiredError("One of --orbit, --sphere and --cameras");
  std::vector<AovFile> outputs = arguments.outputs(arguments.format);
  BatchRequest& request = arguments.batch;
  // A fault in the cameras, or a cap without room for the frames, should not wait for a long build.
  CameraList early(arguments.orbit_count + arguments.sphere_count, [](size_t) { return Camera(); });
  if (!arguments.camera_source.empty()) {
    CameraFile cameras = read_camera_file(arguments, 1);
    refuse_unused(typed, cameras);
    request.inputs = cameras.files;
    early = std::move(cameras.cameras);
  }
  request.devices =
      choose_devices(list_devices(), arguments.device, request.shard.index_on_machine);
  expect_memory(arguments, Dataset(std::move(early), outputs, arguments.settings.size));

  TerminalReporter reporter;
  const auto note_inputs = [&](std::span<const Path> inputs) {
    request.inputs.insert(request.inputs.end(), inputs.begin(), inputs.end());
  };
  const OctreeFile file(
      arguments.open_scene(nearest_folder(arguments.output), note_inputs, reporter));
  const Dataset dataset(cameras_of(arguments, file), std::move(outputs), arguments.settings.size);
  std::optional<OutputFile> stats_file;
  if (!arguments.stats_path.empty()) {
    std::error_code reported_later;
    std::filesystem::create_directories(arguments.output, reported_later);
    check_stats_file(stats_file.emplace(arguments.stats_path), request.inputs);
    request.other_output = stats_file->path();
  }
  request.directory = arguments.output;
  request.settings = arguments.settings;
  request.limits = arguments.limits;
  request.limits.host_bytes = arguments.memory_bytes();
  for (const DeviceInfo& device : request.devices) reporter.say("device: " + device.name);
  const BatchResult result = run_batch(file, dataset, request, reporter);

  if (stats_file) {
    Json stats = stats_json(request.devices, result.stats, file);
    for (const RenderStats& one : result.stats) stats["rays_by_device"].push_back(one.rays);
    stats.update({{"frames_drawn", result.frames_drawn},
                  {"frames_kept", result.frames_kept},
                  {"drawing_seconds", result.seconds},
                  {"total_seconds", stopwatch.seconds()}});
    check_stats_file(*stats_file, {});  // a frame may have taken its name
    stats_file->append(json_text(stats));
    stats_file->commit();
  }
  reporter.clear_line();
  fmt::print("{}: {} frames drawn and {} kept, of {}, in {:.2f} s\n", arguments.output,
             result.frames_drawn, result.frames_kept, dataset.frame_count(), stopwatch.seconds());
}

}  // namespace

void add_batch_command(CLI::App& app) {
  const auto shared = std::make_shared<BatchArguments>();
  BatchArguments& arguments = *shared;
  CLI::App& command =
      *app.add_subcommand("batch", "Draw many pictures, with their cameras in transforms.json");
  command.footer(R"(Examples:
  octavo batch model.glb -o views --sphere 100 --size 800x800 --aov depth,mask --layout blender
  octavo batch city.octavo -o frames --cameras path.json --format jpg --device all
  mpirun octavo batch city.octavo -o frames --cameras sparse/0 --shard auto)");
  command.callback([shared] { batch(*shared); });
  command.add_option("-o,--output", arguments.output, "The folder to write")->required();
  CLI::Option* orbit = add_option(command, "--orbit", "N", "Cameras on a circle about the model",
                                  whole_number(arguments.orbit_count, kFrameCounts));
  CLI::Option* sphere = add_option(command, "--sphere", "N", "Cameras on all sides of it",
                                   whole_number(arguments.sphere_count, kFrameCounts))
                            ->excludes(orbit);
  add_option(command, "--cameras", "PATH", "Keyframes, a transforms.json or a COLMAP model",
             [&arguments](const std::string& text) { arguments.camera_source = text; })
      ->excludes(orbit)
      ->excludes(sphere);
  add_choice<Format>(command, "--format", "Of the images (default png)", arguments.format,
                     kImageFormats);
  add_option(command, "--layout", "blender,colmap", "Also describe the cameras in these ways",
             [&arguments](const std::string& text) {
               BatchRequest& request = arguments.batch;
               const Choices<bool*> layouts = {{"blender", &request.has_blender_layout},
                                               {"colmap", &request.has_colmap_layout}};
               for (const std::string& name : parse_list(text)) *layouts.find(name) = true;
             });
  add_option(command, "--shard", "I/N|auto", "Draw every Nth frame, from I; auto asks MPI or Slurm",
             [&arguments](const std::string& text) { arguments.batch.shard = parse_shard(text); });
  command.add_flag("--overwrite", arguments.batch.overwrites,
                   "Replace frames of other settings, and files in the way");
  arguments.add_options(command);
}

}  // namespace octavo
