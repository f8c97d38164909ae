#include "renderer/streaming/chunk_pool.h"

namespace octavo {

ChunkPool::ChunkPool(const Queue& queue, BufferStore& buffers, const PoolPlan& plan)
    : queue_(queue), chunk_bytes_(plan.chunk_bytes) {
  for (u64 start = 0; start < plan.pool_bytes(); start += chunk_bytes_) {
    chunks_.push_back(buffers.take(std::min(chunk_bytes_, plan.pool_bytes() - start)));
  }
}

void ChunkPool::write(u64 first_slot, std::span<const u64> words) const {
  for (u64 at = first_slot * PAGE_BYTES; !words.empty();) {
    const u64 bytes = std::min<u64>(words.size_bytes(), chunk_bytes_ - at % chunk_bytes_);
    queue_.enqueueWriteBuffer(chunks_[at / chunk_bytes_], CL_FALSE, at % chunk_bytes_, bytes,
                              words.data());
    at += bytes;
    words = words.subspan(bytes / WORD_BYTES);
  }
}

// Spare parameters repeat a chunk, because some drivers refuse a null buffer.
void ChunkPool::bind(cl::Kernel& kernel) const {
  for (u32 chunk = 0; chunk < MAX_CHUNKS; ++chunk) {
    kernel.setArg(chunk, chunks_[chunk < chunks_.size() ? chunk : 0]);
  }
}

}  // namespace octavo
