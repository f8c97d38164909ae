#pragma once

#include "renderer/session/plan.h"
#include "renderer/session/rounds.h"
#include "renderer/streaming/pool.h"

namespace octavo {

/// Traces the caller's own rays in batches. A batch is launched again until none of its rays waits
/// for a page.
class QueryLoop {
 public:
  /// Restarts `buffers`. `program` is of a variant that answers queries.
  QueryLoop(const Queue& queue, BufferStore& buffers, const WorkBudget& budget,
            const cl::Program& program, Pool& pool, size_t ray_count);

  void run(std::span<const RayQuery> rays, std::span<RayAnswer> answers, Interruption& interruption,
           LoopStats& stats);

 private:
  /// Returns whether a ray is left waiting.
  bool run_round(u32 count, bool is_resuming, LoopStats& stats);

  const Queue& queue_;
  Pool& pool_;
  Kernel<kQueryParameters> kernel_;
  size_t batch_size_;
  cl::Buffer runs_taken_;
  cl::Buffer queries_;
  cl::Buffer answers_;
  cl::Buffer saved_;
};

}  // namespace octavo
