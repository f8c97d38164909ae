#include "renderer/device/buffers.h"

namespace octavo {

PinnedMemory::PinnedMemory(const Queue& queue, size_t bytes)
    : queue_(queue),
      buffer_(queue.device->context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes),
      data_(queue.enqueueMapBuffer(buffer_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes)) {}

// The C calls, because a lost device must not throw from here.
PinnedMemory::~PinnedMemory() {
  queue_.drain();
  clEnqueueUnmapMemObject(queue_(), buffer_(), data_, 0, nullptr, nullptr);
  clFinish(queue_());
}

void BufferStore::restart(const Allowance& on_device, const Allowance& on_host) {
  on_device_.restart(on_device);
  on_host_.restart(on_host);
}

cl::Buffer BufferStore::take(u64 bytes) {
  return on_device_.take(bytes,
                         [&] { return std::make_unique<cl::Buffer>(queue_.allocate(bytes)); });
}

void* BufferStore::take_pinned_bytes(size_t bytes) {
  return on_host_.take(bytes, [&] { return std::make_unique<PinnedMemory>(queue_, bytes); }).data();
}

}  // namespace octavo
