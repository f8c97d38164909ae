#pragma once

#include <functional>

#include "octree/base/reporter.h"
#include "renderer/session/lighting_data.h"
#include "renderer/session/tile_slots.h"
#include "renderer/streaming/pool.h"

namespace octavo {

struct LoopStats {
  u64 launches = 0;
  double kernel_seconds = 0;
  double longest_launch_seconds = 0;
};

/// Draws tiles in rounds. Each round uploads the pages that have arrived, resumes the paths that
/// waited for them, and starts more pixels. Several tiles are open at once: small ones share
/// launches, and the device has new pixels to trace while the pages for older ones are read.
class FrameLoop {
 public:
  using TileSink = std::function<void(const TilePixels&)>;

  FrameLoop(const Context& context, const DevicePlan& plan, const cl::Program& program,
            const LightingData& lighting, Pool& pool);

  /// Tiles may finish out of order. The reporter hears of samples. After an exception the loop must
  /// not be used again.
  void run(const TileSource& next_tile, const TileSink& sink, Reporter& reporter, LoopStats& stats);

 private:
  Blocks take_blocks();
  std::vector<cl::Event> launch(const Blocks& blocks, const std::vector<cl::Event>& after);
  /// Returns how many samples got under way.
  u64 adapt_launch_size(const Blocks& blocks, const Feedback& feedback, double seconds);

  const Context& context_;
  const DevicePlan& plan_;
  Pool& pool_;
  cl::Kernel beam_kernel_;
  cl::Kernel render_kernel_;
  u32 round_argument_;
  cl::Buffer count_buffer_;
  cl::Buffer beam_buffer_;
  cl::Buffer lighting_buffer_;
  std::array<cl::Buffer, 2> queues_;
  TileSlots slots_;

  u32 round_ = 0;
  u32 suspended_paths_ = 0;
  double blocks_per_launch_;
  double last_launch_seconds_ = 0;
  double suspended_share_ = 1;  // of the pixels that were started last
};

}  // namespace octavo
