#pragma once

#include <span>

#include "kernels/shared/layout.h"
#include "renderer/device/opencl.h"
#include "renderer/session/plan.h"

namespace octavo {

/// A device's context and its in-order queue.
struct Context {
  explicit Context(const DeviceInfo& info);

  /// A buffer that has been written to, since creating one reserves nothing.
  [[nodiscard]] cl::Buffer allocate(u64 bytes) const;

  /// Builds the embedded kernels, followed by `extra_source`. Throws with the compiler's log.
  [[nodiscard]] cl::Program build_program(const Variant& variant,
                                          std::string_view extra_source = {}) const;

  /// Enqueues `kernel` on at least `items` work-items in rows, to start once `after` are complete.
  // NOLINTNEXTLINE(modernize-use-nodiscard): the event is for those who time it
  cl::Event launch(const cl::Kernel& kernel, u64 items, size_t group_size,
                   const std::vector<cl::Event>& after = {}) const;

  /// Enqueues a kernel that traces rays, whose work-groups share `count` tasks. More groups end
  /// more nearly together, and fewer keep their lanes busy for longer.
  [[nodiscard]] cl::Event launch_tasks(const cl::Kernel& kernel, u64 count, u32 groups_per_unit,
                                       const std::vector<cl::Event>& after = {}) const;

  [[nodiscard]] size_t group_size_for(const cl::Kernel& kernel, size_t wanted) const;
  [[nodiscard]] u32 rays_per_group() const { return lanes * ray_group_size; }

  u32 lanes;
  u32 ray_group_size;
  u32 compute_units;
  cl::Device device;
  cl::Context context;
  cl::CommandQueue queue;
};

/// A queue for transfers beside the kernels. After an exception some may be under way, so it waits
/// for them as it ends: declare it after the memory that they use.
struct SideQueue : cl::CommandQueue {
  explicit SideQueue(const Context& context) : cl::CommandQueue(context.context, context.device) {}
  SideQueue(const SideQueue&) = delete;
  SideQueue& operator=(const SideQueue&) = delete;
  ~SideQueue() { clFinish(get()); }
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
