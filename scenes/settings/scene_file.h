#pragma once

#include "scenes/settings/values.h"

namespace octavo {

/// Reads a JSON object with "inputs" and settings. Errors name the file and the key.
SceneDescription read_scene_file(const Path& path);

/// The scene file if `names` is one, and otherwise those inputs.
SceneDescription describe_inputs(const std::vector<std::string>& names);

/// Throws, naming the part, unless all is finite and no scale is 0.
void check_placement(const Placement& placement);

}  // namespace octavo
