// What the benchmarks share. Each adds one command to octavo-bench.
#pragma once

#include <functional>

#include "octree/base/text/json.h"
#include "renderer/cli/options.h"
#include "renderer/session/session.h"
#include "scenes/settings/kinds.h"

namespace octavo::bench {

void add_traversal_command(CLI::App& app);
void add_build_command(CLI::App& app);
void add_streaming_command(CLI::App& app);
void add_batch_command(CLI::App& app);
void add_import_command(CLI::App& app);
void add_changes_command(CLI::App& app);
void add_accuracy_command(CLI::App& app);

/// The scene starts with the benchmark's own defaults.
struct Arguments : Scene {
  std::vector<std::string> inputs;
  SettingValues settings;
  int runs = 9;
  bool skips_peers = false;
  bool as_json = false;
};

/// Adds the inputs, the options of a build, --runs and --json. The command prints what `run`
/// returns.
CLI::App* add_command(CLI::App& app, const char* name, const char* description,
                      const std::shared_ptr<Arguments>& arguments,
                      const std::function<Json()>& run);

/// Those of the camera, the image and the device.
void add_drawing_settings(CLI::App& command, Arguments& arguments);

/// The input if it is an octree file, and otherwise one built from it. `bench:forest` is that of
/// tests/support/forest.h, a unit for each voxel of the resolution.
File open_or_build(const BuildRequest& request);

/// Of `runs` calls.
double median_of(int runs, const std::function<double()>& measure);

/// Each run is a process of its own, so that its peak memory is its own. `output` is the file that
/// `work` writes, if any.
Json time_process(int runs, const Path& output, const std::function<void()>& work);

/// A new folder in `parent`, or else in the system's temporary one, which goes away with the
/// object.
struct TempDirectory {
  explicit TempDirectory(const std::optional<Path>& parent);
  TempDirectory(const TempDirectory&) = delete;
  TempDirectory& operator=(const TempDirectory&) = delete;
  ~TempDirectory();

  Path path;
};

}  // namespace octavo::bench
