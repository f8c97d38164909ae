#pragma once

#include <span>

#include "kernels/layout.h"
#include "renderer/device.h"
#include "renderer/opencl.h"

namespace octavo {

/// A device's context and its in-order queue.
struct Context {
  explicit Context(const DeviceInfo& info);

  /// A buffer that has been written to, since creating one reserves nothing.
  [[nodiscard]] cl::Buffer allocate(u64 bytes) const;

  /// Builds the embedded kernels, followed by `extra_source`. Throws with the compiler's log.
  [[nodiscard]] cl::Program build_program(bool is_paged, std::string_view extra_source = {}) const;

  /// Enqueues `kernel` on at least `items` work-items, to start once `after` are complete.
  // NOLINTNEXTLINE(modernize-use-nodiscard): the event is for those who time it
  cl::Event launch(const cl::Kernel& kernel, u64 items, size_t group_size,
                   const std::vector<cl::Event>& after = {}) const;

  cl::Device device;
  cl::Context context;
  cl::CommandQueue queue;
};

/// The device time of a command that has ended.
double seconds_of(const cl::Event& event);

/// Host memory that transfers reach at full speed.
class PinnedMemory {
 public:
  PinnedMemory(const Context& context, size_t bytes);
  PinnedMemory(const PinnedMemory&) = delete;
  PinnedMemory& operator=(const PinnedMemory&) = delete;
  ~PinnedMemory();

  template <typename T>
  [[nodiscard]] std::span<T> as() const {
    return {static_cast<T*>(data_), bytes_ / sizeof(T)};
  }

 private:
  cl::CommandQueue queue_;
  cl::Buffer buffer_;
  size_t bytes_;
  void* data_;
};

}  // namespace octavo
