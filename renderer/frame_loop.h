#pragma once

#include <deque>
#include <functional>

#include "octree/reporter.h"
#include "renderer/residency.h"

namespace octavo {

struct LoopStats {
  u64 launches = 0;
  double kernel_seconds = 0;
  double longest_launch_seconds = 0;
};

/// A tile with the frame that it belongs to.
struct FrameTile {
  size_t frame;
  Tile tile;
};

/// Draws tiles in rounds. Each round uploads the pages that have arrived, resumes the paths that
/// waited for them, and starts more pixels. Several tiles are open at once, so that the device has
/// new pixels to trace while the pages for older ones are read.
class FrameLoop {
 public:
  using TileSource = std::function<std::optional<FrameTile>()>;
  using TileSink = std::function<void(const TilePixels&)>;

  FrameLoop(const Context& context, const DevicePlan& plan, const cl::Program& program,
            Residency& residency);

  /// Tiles may finish out of order. After an exception the loop must not be used again.
  void run(const TileSource& next_tile, const TileSink& sink, Reporter& reporter, LoopStats& stats);

 private:
  struct OpenTile {
    size_t frame = 0;
    u32 blocks_to_start = 0;
    bool is_open = false;
    bool is_waiting = false;

    [[nodiscard]] bool is_finished() const {
      return is_open && blocks_to_start == 0 && !is_waiting;
    }
  };
  struct Blocks {
    u32 tile_slot = 0;
    u32 first = 0;
    u32 count = 0;
  };
  struct Readback {
    TilePixels pixels;
    cl::Event done;
  };

  std::optional<Readback> read_finished_tile();
  void open_tile(const TileSource& next_tile);
  Blocks take_blocks();
  std::vector<cl::Event> launch(const Blocks& blocks, const std::optional<Readback>& readback);
  /// Returns how many blocks got under way.
  u32 learn(const Blocks& blocks, const Feedback& feedback, double seconds);

  const Context& context_;
  const DevicePlan& plan_;
  Residency& residency_;
  cl::Kernel beam_kernel_;
  cl::Kernel render_kernel_;
  u32 round_argument_;
  cl::Buffer tile_buffer_;
  cl::Buffer count_buffer_;
  cl::Buffer beam_buffer_;
  cl::Buffer color_buffer_;
  cl::Buffer depth_buffer_;
  std::array<cl::Buffer, 2> queues_;
  PinnedMemory tiles_;
  PinnedMemory pixels_;
  SideQueue readback_queue_;

  std::vector<OpenTile> open_tiles_;
  std::deque<Blocks> unstarted_;
  u32 round_ = 0;
  u32 suspended_paths_ = 0;
  double blocks_per_launch_;
  double last_launch_seconds_ = 0;
  double suspended_share_ = 1;  // of the pixels that were started last
};

}  // namespace octavo
