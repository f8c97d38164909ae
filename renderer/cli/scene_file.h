#pragma once

#include <CLI/App.hpp>

#include "scenes/inputs.h"

namespace octavo {

/// If the request's input is a JSON scene file, replaces it by the file's inputs, and gives each of
/// the file's other keys to the option of that name, unless the command line had it. Keys that only
/// other commands have are checked, and have no effect.
void apply_scene_file(CLI::App& command, BuildRequest& request);

}  // namespace octavo
