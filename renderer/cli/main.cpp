#include <CLI/CLI.hpp>

#include "renderer/cli/command_line.h"
#include "renderer/cli/commands.h"

// NOLINTNEXTLINE(bugprone-exception-escape): only a faulty definition of an option throws here
int main(int argc, char** argv) {
  CLI::App app("Builds and renders sparse voxel octrees of any size.", "octavo");
  app.set_version_flag("--version", "octavo " OCTAVO_VERSION);
  app.require_subcommand(0, 1);
  octavo::add_file_commands(app);
  octavo::add_render_command(app);
  octavo::add_batch_command(app);
  octavo::add_devices_command(app);
  app.footer(R"(Examples:
  octavo render model.obj -o model.png
  octavo build scan.laz -o scan.octavo
  octavo batch scan.octavo -o views --orbit 36

Each command has a --help of its own.)");
  return octavo::run_command_line(app, argc, argv);
}
