// Whole jobs, from a scene to its files. The command line and the library both call these.
#pragma once

#include <stop_token>

#include "octree/base/text/json.h"
#include "renderer/batch/shard.h"
#include "scenes/scene.h"

namespace octavo {

struct Job {
  Path output;
  std::optional<Path> stats_file{};
  std::stop_token stop{};
  // Of a batch.
  Shard shard{};
  bool overwrites = false;
};

// Each returns the statistics that --stats writes.

/// All files are created before the work starts, and appear after all of it has succeeded.
Json render_job(const Scene& scene, const Job& job, Reporter& reporter);
Json batch_job(const Scene& scene, const Job& job, Reporter& reporter);

}  // namespace octavo
