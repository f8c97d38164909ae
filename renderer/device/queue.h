#pragma once

#include "renderer/device/device.h"

namespace octavo {

/// A device's in-order queue for kernels, and two for transfers beside them. One thread uses it.
struct Queue : cl::CommandQueue {
  explicit Queue(std::shared_ptr<Device> open_device);

  /// A buffer that has been written to, since creating one reserves nothing.
  [[nodiscard]] cl::Buffer allocate(u64 bytes) const;

  /// Enqueues `kernel` on at least `items` work-items in rows, to start once `after` are complete.
  // NOLINTNEXTLINE(modernize-use-nodiscard): the event is for those who time it
  cl::Event launch(const cl::Kernel& kernel, u64 items, size_t group_size,
                   const std::vector<cl::Event>& after = {}) const;

  /// Enqueues a kernel that traces rays, whose work-groups share `count` tasks. More groups end
  /// more nearly together, and fewer keep their lanes busy for longer.
  [[nodiscard]] cl::Event launch_tasks(const cl::Kernel& kernel, u64 count, u32 groups_per_unit,
                                       const std::vector<cl::Event>& after = {}) const;

  /// Waits for all three queues, and ignores failures. After an exception transfers may be under
  /// way, so call it before their memory goes.
  void drain() const noexcept;

  std::shared_ptr<Device> device;
  cl::CommandQueue uploads;
  cl::CommandQueue readbacks;

 private:
  [[nodiscard]] size_t group_size_for(const cl::Kernel& kernel, size_t wanted) const;
};

/// The device time of a command that has ended.
double seconds_of(const cl::Event& event);

}  // namespace octavo
