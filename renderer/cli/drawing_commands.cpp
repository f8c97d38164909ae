#include "renderer/cli/commands.h"
#include "renderer/cli/options.h"
#include "renderer/cli/terminal.h"
#include "renderer/jobs/jobs.h"
#include "scenes/settings/scene_file.h"

namespace octavo {
namespace {

using enum Setting::Group;

struct Arguments {
  [[nodiscard]] Scene scene() const { return describe_inputs(inputs).scene(settings); }

  std::vector<std::string> inputs;
  SettingValues settings;
  Job job;
};

void add_files(CLI::App& command, const std::string& output_help, Arguments& arguments) {
  command
      .add_option("INPUT", arguments.inputs,
                  "An .octavo file, a .json scene, or inputs to build first")
      ->required();
  add_option(command, "-o,--output", "PATH", output_help, [&arguments](const std::string& text) {
    arguments.job.output = text;
  })->required();
  add_option(command, "--stats", "FILE", "Write counts, times and the camera to this JSON file",
             [&arguments](const std::string& text) {
               if (!text.empty()) arguments.job.stats_file = text;
             });
}

void batch(const Arguments& arguments) {
  TerminalReporter reporter;
  const Json stats = batch_job(arguments.scene(), arguments.job, reporter);
  reporter.clear_line();
  fmt::print("{}: {} frames drawn and {} kept, of {}, in {:.2f} s\n", arguments.job.output.string(),
             stats["frames_drawn"].get<u64>(), stats["frames_kept"].get<u64>(),
             stats["frames"].get<u64>(), stats["total_seconds"].get<double>());
}

}  // namespace

void add_render_command(CLI::App& app) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& command = *app.add_subcommand("render", "Draw one picture");
  command.footer(R"(Examples:
  octavo render model.obj -o model.png
  octavo render survey.laz -o survey.png --view top --zoom 2
  octavo render city.octavo -o street.png --eye 10,2,40 --target 0,5,0 --device-memory 2G
  octavo render scene.json -o scene.exr --shading path --samples 256 --aov depth,normal)");
  command.callback([arguments] {
    TerminalReporter reporter;
    render_job(arguments->scene(), arguments->job, reporter);
  });
  add_files(command, "The .png, .jpg or .exr file to write", *arguments);
  add_settings(command, {kCamera, kImage, kLight, kResources, kBuilding}, arguments->settings);
}

void add_batch_command(CLI::App& app) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& command =
      *app.add_subcommand("batch", "Draw many pictures, with their cameras in transforms.json");
  command.footer(R"(Examples:
  octavo batch model.glb -o views --sphere 100 --size 800x800 --aov depth,mask --layout blender
  octavo batch city.octavo -o frames --cameras path.json --format jpg --device all
  mpirun octavo batch city.octavo -o frames --cameras sparse/0 --shard auto)");
  command.callback([arguments] { batch(*arguments); });
  add_files(command, "The folder to write", *arguments);
  Job& job = arguments->job;
  add_option(command, "--shard", "I/N|auto", "Draw every Nth frame, from I; auto asks MPI or Slurm",
             [&job](const std::string& text) { job.shard = Shard::parse(text); });
  command.add_flag("--overwrite", job.overwrites,
                   "Replace frames of other settings, and files in the way");
  add_settings(command, {kBatch, kCamera, kImage, kLight, kResources, kBuilding},
               arguments->settings);
}

}  // namespace octavo
