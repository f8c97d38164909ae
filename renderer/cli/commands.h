// Each function adds commands that run when the command line is parsed.
#pragma once

namespace CLI {
class App;
}

namespace octavo {

/// build, info, verify and export.
void add_file_commands(CLI::App& app);

void add_render_command(CLI::App& app);
void add_batch_command(CLI::App& app);
void add_devices_command(CLI::App& app);

}  // namespace octavo
