#pragma once

#include <deque>
#include <functional>

#include "renderer/device/kernel.h"
#include "renderer/session/plan.h"

namespace octavo {

/// A range of the blocks that are numbered through all slots.
struct Blocks {
  u32 first = 0;
  u32 count = 0;
};

/// The tiles that are being drawn, their frame buffer, and the blocks of them that are yet to
/// start. Neighbouring slots are filled and read back together.
class TileSlots {
 public:
  struct Readback {
    std::vector<TilePixels> tiles;
    std::vector<cl::Event> kernels;
    std::vector<cl::Event> done;
  };

  TileSlots(const Queue& queue, BufferStore& buffers, const FramePlan& plan,
            const cl::Program& program, const cl::Buffer& lighting_buffer);

  /// Blends the oldest finished tiles if they need it, and starts to read them beside the queue.
  /// Their slots are free at once, so the next render kernel must wait for it.
  Readback read_finished();
  /// Starts further passes and, if there is nothing else to start, new tiles.
  void open(const TileSource& next_tile);

  Blocks take(u32 most_blocks);
  /// Blocks that were taken must be either put back or started. Returns the samples in them.
  void put_back(const Blocks& blocks) { unstarted_.push_front(blocks); }
  u64 start(const Blocks& blocks);
  void note_waiting(const Feedback& feedback);

  [[nodiscard]] const cl::Buffer& tile_buffer() const { return tile_buffer_; }
  [[nodiscard]] const cl::Buffer& frame_buffer() const { return frame_buffer_; }

 private:
  struct Slot {
    TilePixels pixels{};
    u64 age = 0;
    u32 blocks_to_start = 0;
    bool is_open = false;
    bool is_waiting = false;
  };

  [[nodiscard]] bool has_ended_pass(size_t slot) const;
  [[nodiscard]] bool is_finished(size_t slot) const;
  [[nodiscard]] u32 sums_plane(u32 slot, u32 first_sample) const;
  void begin_pass(u32 slot);
  void upload_sums(u32 slot, std::span<const u32> sums);

  const Queue& queue_;
  const FramePlan& plan_;
  cl::Buffer tile_buffer_;
  cl::Buffer frame_buffer_;
  Kernel<kBlendParameters> blend_kernel_;
  std::span<Tile> tiles_;
  std::span<u32> pixels_;
  std::vector<Slot> slots_;
  std::deque<Blocks> unstarted_;
  u64 tiles_opened_ = 0;
};

}  // namespace octavo
