// Options that several commands share, and the benchmarks with them.
#pragma once

#include "renderer/cli/option_kinds.h"
#include "renderer/session/plan.h"
#include "scenes/cameras/rigs.h"
#include "scenes/inputs.h"

namespace octavo {

/// Returns those that shape the octree, as opposed to limits on the work.
std::vector<CLI::Option*> add_build_options(CLI::App& command, BuildRequest& request);
void add_camera_options(CLI::App& command, CameraOptions& options);
void add_image_options(CLI::App& command, ImageSettings& settings);
void add_light_options(CLI::App& command, ImageSettings& settings);
void add_device_options(CLI::App& command, std::string& device, RenderLimits& limits);

}  // namespace octavo
