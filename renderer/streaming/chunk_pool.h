#pragma once

#include "renderer/device/buffers.h"
#include "renderer/streaming/pool_plan.h"

namespace octavo {

/// One array of page slots, spread over as many buffers as the allocation cap demands.
class ChunkPool {
 public:
  ChunkPool(const Queue& queue, BufferStore& buffers, const PoolPlan& plan);

  /// Enqueues a copy of whole pages to the slots from `first_slot` on. `words` must stay as it is
  /// until the queue has got past it.
  void write(u64 first_slot, std::span<const u64> words) const;

  /// Sets a kernel's first MAX_CHUNKS arguments.
  void bind(cl::Kernel& kernel) const;

 private:
  const Queue& queue_;
  u64 chunk_bytes_;
  std::vector<cl::Buffer> chunks_;
};

}  // namespace octavo
