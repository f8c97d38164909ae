#pragma once

#include <functional>
#include <string>

#include "octree/build/builder.h"

namespace octavo {

/// All that `octavo build` is told, apart from its output.
struct BuildRequest {
  std::vector<std::string> inputs;  // paths, or names such as builtin:terrain
  BuildOptions options;
  std::optional<u64> memory_bytes;
  std::optional<unsigned> threads;
  std::vector<Path> other_inputs;      // such as a scene file: no output may replace them either
  std::optional<Path> temp_directory;  // the output's folder if not given
};

SourceSet open_inputs(const BuildRequest& request, Workspace& workspace);

/// Builds an octree file at `output`, which appears whole or not at all.
Header build_file(const BuildRequest& request, const Path& output, Reporter& reporter);

/// Is shown the files that a build reads before its work starts, and may refuse by throwing.
using InputCheck = std::function<void(std::span<const Path>)>;

/// Builds into a file without a name, for a caller whose own output goes to `output_directory`.
File build_temporary(const BuildRequest& request, const Path& output_directory,
                     const InputCheck& check_inputs, Reporter& reporter);

}  // namespace octavo
