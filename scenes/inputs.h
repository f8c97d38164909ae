#pragma once

#include <functional>
#include <string>

#include "octree/base/io/output_file.h"
#include "octree/builder/builder.h"
#include "scenes/placement.h"

namespace octavo {

/// All that `octavo build` is told, apart from its output.
struct BuildRequest {
  std::vector<Input> inputs;
  BuildOptions options;
  std::optional<std::string> columns;  // of those that are tables of points
  std::optional<u64> memory_bytes;
  std::optional<unsigned> threads;
  std::vector<Path> other_inputs;      // such as a scene file: no output may replace them either
  std::optional<Path> temp_directory;  // the output's folder if not given
};

/// The request's inputs, followed by `own`.
SourceSet open_inputs(const BuildRequest& request, Workspace& workspace, Sources own = {});

/// The build of an octree file, which appears whole or not at all.
class FileBuild {
 public:
  /// Throws if the output cannot be written, or another job is writing it.
  FileBuild(BuildRequest build_request, const Path& output, Reporter& reporter);

  /// For sources of the caller's own, which must not outlive the build.
  [[nodiscard]] ScratchSpace& scratch() { return workspace_.scratch; }
  Header run(Sources own = {});

  BuildRequest request;  // inputs may be added until it runs

 private:
  OutputFile output_;
  Workspace workspace_;
};

Header build_file(const BuildRequest& request, const Path& output, Reporter& reporter);

/// Is shown the files that a build reads before its work starts, and may refuse by throwing.
using InputCheck = std::function<void(std::span<const Path>)>;

/// Builds into a file without a name, for a caller whose own output goes to `output_directory`.
File build_temporary(const BuildRequest& request, const Path& output_directory,
                     const InputCheck& check_inputs, Reporter& reporter);

}  // namespace octavo
