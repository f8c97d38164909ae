#pragma once

#include <functional>

#include "octree/base/reporter.h"
#include "renderer/session/rounds.h"
#include "renderer/session/tile_slots.h"
#include "renderer/streaming/pool.h"

namespace octavo {

/// Draws tiles in rounds. Each round uploads the pages that have arrived, resumes the paths that
/// waited for them, and starts more pixels. Several tiles are open at once: small ones share
/// launches, and the device has new pixels to trace while the pages for older ones are read.
class FrameLoop {
 public:
  FrameLoop(const Queue& queue, BufferStore& buffers, const FramePlan& plan,
            const cl::Program& program, const cl::Buffer& lighting_buffer, Pool& pool);

  /// Tiles may finish out of order. The reporter hears of samples. After an interruption the loop
  /// must not be used again, and after an exception neither must the pool.
  void run(const TileSource& next_tile, const TileSink& sink, Reporter& reporter,
           Interruption& interruption, LoopStats& stats);

 private:
  Blocks take_blocks();
  std::vector<cl::Event> launch(const Blocks& blocks, const std::vector<cl::Event>& after);
  /// Returns how many samples got under way.
  u64 adapt_launch_size(const Blocks& blocks, const Feedback& feedback, double seconds);

  const Queue& queue_;
  FramePlan plan_;
  Pool& pool_;
  Kernel<kBeamParameters> beam_kernel_;
  Kernel<kRenderParameters> render_kernel_;
  cl::Buffer count_buffer_;
  cl::Buffer beam_buffer_;
  TileSlots slots_;
  std::array<cl::Buffer, 2> path_queues_;

  u32 suspended_paths_ = 0;
  double blocks_per_launch_;
  double last_launch_seconds_ = 0;
  double suspended_share_ = 1;  // of the pixels that were started last
};

}  // namespace octavo
