#include <fmt/format.h>

#include "octree/base/text/json.h"
#include "octree/format/export.h"
#include "octree/format/verify.h"
#include "renderer/cli/commands.h"
#include "renderer/cli/options.h"
#include "renderer/cli/terminal.h"
#include "scenes/settings/scene_file.h"

namespace octavo {
namespace {

struct Arguments {
  std::vector<std::string> inputs;
  SettingValues settings;
  std::string file;
  std::string output;
  bool as_json = false;
};

void build(const Arguments& arguments) {
  const Stopwatch stopwatch;
  const Scene scene = describe_inputs(arguments.inputs).scene(arguments.settings);
  TerminalReporter reporter;
  const Header header = build_file(scene.build, arguments.output, reporter);
  reporter.clear_line();
  fmt::print("{}: {} voxels in a grid of {}, {}, built in {:.2f} s\n", arguments.output,
             header.voxel_count, fmt::join(header.resolution, "x"),
             format_bytes(header.file_bytes()), stopwatch.seconds());
}

void print_info(const Arguments& arguments) {
  const OctreeFile file{Path(arguments.file)};
  const Header& header = file.header();
  std::vector<std::string> channel_names;
  for (const Channel& channel : header.channels()) channel_names.push_back(channel.name());
  const Json info = {
      {"format_version", header.version}, {"voxel_count", header.voxel_count},
      {"resolution", header.resolution},  {"voxel_size", header.voxel_size},
      {"origin", header.origin},          {"up", std::string(1, "xyz"[header.up_axis])},
      {"attributes", channel_names},      {"metadata", file.metadata()},
      {"page_count", header.page_count},  {"address_space_bytes", header.address_space_bytes()},
      {"file_bytes", header.file_bytes()}};
  if (arguments.as_json) return fmt::print("{}", json_text(info));
  for (const auto& item : info.items()) {
    std::string text = item.value().dump();
    std::erase_if(text, [](char letter) {
      return std::string_view("\"[]{}").find(letter) != std::string::npos;
    });
    if (item.key().ends_with("_bytes")) {
      const u64 bytes = item.value();
      text += fmt::format(" ({}, {:.2f} bits a voxel)", format_bytes(bytes),
                          8 * static_cast<double>(bytes) / static_cast<double>(header.voxel_count));
    }
    fmt::print("{:<21}{}\n", item.key(), text.empty() ? "none" : text);
  }
}

void verify_file(const Arguments& arguments) {
  const OctreeFile file{Path(arguments.file)};
  TerminalReporter reporter;
  verify(file, reporter);
  reporter.clear_line();
  fmt::print("{}: sound, {} voxels in {} pages\n", file.name(), file.header().voxel_count,
             file.header().page_count);
}

void export_file(const Arguments& arguments) {
  TerminalReporter reporter;
  export_points(OctreeFile(Path(arguments.file)), arguments.output, reporter);
}

}  // namespace

void add_file_commands(CLI::App& app) {
  const auto arguments = std::make_shared<Arguments>();
  const auto add_command = [&](const char* name, const char* description,
                               void (*run)(const Arguments&)) {
    return app.add_subcommand(name, description)->callback([arguments, run] { run(*arguments); });
  };

  CLI::App* build_command =
      add_command("build", "Voxelise meshes, points or voxel models into an octree file", build);
  build_command->footer(R"(Examples:
  octavo build model.obj -o model.octavo --resolution 4096
  octavo build tiles/*.las -o survey.octavo --voxel-size 0.25 --memory 2G
  octavo build builtin:terrain -o terrain.octavo --resolution 16384)");
  build_command
      ->add_option("INPUT", arguments->inputs,
                   "OBJ, PLY, STL, glTF, LAS, LAZ, XYZ, vox, binvox or .octree files; a .json "
                   "scene; builtin:terrain or builtin:sponge")
      ->required();
  build_command->add_option("-o,--output", arguments->output, "The .octavo file to write")
      ->required();
  add_settings(*build_command, {Setting::Group::kBuilding}, arguments->settings);

  CLI::App* info_command = add_command("info", "Describe an octree file", print_info);
  CLI::App* verify_command =
      add_command("verify", "Check every byte and the structure of an octree file", verify_file);
  CLI::App* export_command = add_command("export", "Write a point for each voxel", export_file);
  for (CLI::App* command : {info_command, verify_command, export_command}) {
    command->add_option("FILE", arguments->file, "An .octavo file")->required();
  }
  info_command->footer("Examples:\n  octavo info model.octavo\n  octavo info model.octavo --json");
  verify_command->footer("Example:\n  octavo verify model.octavo");
  export_command->footer("Example:\n  octavo export model.octavo -o voxels.ply");
  info_command->add_flag("--json", arguments->as_json, "Print JSON");
  export_command->add_option("-o,--output", arguments->output, "The .ply or .xyz file to write")
      ->required();
}

}  // namespace octavo
