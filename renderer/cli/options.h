// Options that several commands share, and the benchmarks with them.
#pragma once

#include <CLI/App.hpp>

#include "renderer/device_plan.h"
#include "scenes/inputs.h"

namespace octavo {

/// A camera as far as the user described it.
struct CameraWish {
  Camera camera;
  std::optional<glm::dvec3> eye;
  std::optional<glm::dvec3> target;
  std::optional<glm::dvec3> up;

  /// Frames the model where the wish is silent.
  [[nodiscard]] Camera resolve(const Header& header, const ImageSettings& settings) const;
};

void add_size_option(CLI::App& command, const std::string& name, std::optional<u64>& bytes,
                     u64 least, const std::string& description);

/// Returns those that shape the octree, as opposed to limits on the work.
std::vector<CLI::Option*> add_build_options(CLI::App& command, BuildRequest& request);
void add_camera_options(CLI::App& command, CameraWish& wish);
void add_size_in_pixels_option(CLI::App& command, ImageSettings& settings);
void add_image_options(CLI::App& command, ImageSettings& settings);
void add_device_options(CLI::App& command, std::string& device, RenderLimits& limits);

/// Parses, which runs the chosen command, and turns any failure into a message and an exit code.
int run_command_line(CLI::App& app, int argc, char** argv);

}  // namespace octavo
