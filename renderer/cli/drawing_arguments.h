// What render and batch have in common.
#pragma once

#include "octree/base/text/json.h"
#include "renderer/cli/options.h"
#include "renderer/output/aov_file.h"
#include "renderer/session/renderer.h"

namespace octavo {

extern const Choices<Format> kImageFormats;

struct DrawingArguments {
  /// Adds the inputs and all options but the output.
  void add_options(CLI::App& app);
  /// After parsing: applies a scene file, and the defaults that depend on other options.
  void settle();

  /// The colours, in `format`, and the extra outputs.
  [[nodiscard]] std::vector<AovFile> outputs(Format format) const;
  /// Throws unless the cap has `least_bytes` for drawing `frames`, and room for a build if there is
  /// one. The cap that it names is enough for both.
  void expect_memory(const ImageSettings& frames, u64 least_bytes) const;
  [[nodiscard]] bool builds() const;
  /// The input if it is an octree file, and otherwise one that is built from it.
  File open_scene(const Path& output_directory, const InputCheck& check_inputs,
                  Reporter& reporter) const;
  [[nodiscard]] Rig rig(const OctreeFile& file) const {
    return {camera, file, settings.up_axis, settings.size};
  }
  [[nodiscard]] u64 memory_bytes() const;

  CLI::App* command = nullptr;
  BuildRequest request;
  std::vector<CLI::Option*> shaping_options;
  std::string output;
  std::string stats_path;
  std::string device;
  CameraOptions camera;
  ImageSettings settings;
  RenderLimits limits;
  std::set<Aov> aovs;
  Format extra_format = Format::kNpy;
  double depth_scale = AovFile::kDefaultDepthScale;
};

/// Throws if the file of --stats would replace any but an earlier one.
void check_stats_file(const OutputFile& file, std::span<const Path> inputs);

/// The sums over the devices.
Json stats_json(std::span<const DeviceInfo> devices, std::span<const RenderStats> stats,
                const OctreeFile& file);

}  // namespace octavo
