#pragma once

namespace CLI {
class App;
}

namespace octavo {

/// Parses, which runs the chosen command, and turns any failure into a message and an exit code.
int run_command_line(CLI::App& app, int argc, char** argv);

}  // namespace octavo
