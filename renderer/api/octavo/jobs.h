// Whole jobs, as the command line does them. Include <octavo/octavo.h>.
#pragma once

#include <octavo/builder.h>

#include <stop_token>

#pragma GCC visibility push(default)

namespace octavo::v1 {

/// What a scene file holds.
struct SceneDescription {
  static SceneDescription load(const std::filesystem::path& scene_file);

  std::vector<SceneInput> inputs;
  Settings settings{};
};

/// As a line of `octavo devices`.
struct DeviceDescription {
  std::size_t index;
  std::string name;
  std::string kind;
  std::uint64_t memory_bytes;
};
std::vector<DeviceDescription> find_devices();

struct JobOptions {
  Listener listener{};
  std::stop_token stop{};
  // Of a batch.
  std::string shard = "0/1";  // or "auto"
  bool overwrites = false;
};

// What `octavo build`, `render` and `batch` do. The last two return the JSON of --stats.

Octree build_scene(const SceneDescription& scene, const std::filesystem::path& output,
                   const JobOptions& options = {});
std::string render_scene(const SceneDescription& scene, const std::filesystem::path& image,
                         const JobOptions& options = {});
std::string batch_scene(const SceneDescription& scene, const std::filesystem::path& folder,
                        const JobOptions& options = {});

}  // namespace octavo::v1

#pragma GCC visibility pop
