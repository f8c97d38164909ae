#include "renderer/device/queue.h"

#include "octree/base/units.h"

namespace octavo {
namespace {

// PoCL compiles a kernel a second time for a launch that is any wider.
constexpr u64 kMostRowItems = 65534;

}  // namespace

Queue::Queue(std::shared_ptr<Device> open_device)
    : cl::CommandQueue(open_device->context, open_device->id, CL_QUEUE_PROFILING_ENABLE),
      device(std::move(open_device)),
      uploads(device->context, device->id),
      readbacks(device->context, device->id) {}

cl::Buffer Queue::allocate(u64 bytes) const {
  cl::Buffer buffer(device->context, CL_MEM_READ_WRITE, bytes);
  const u8 zero = 0;
  enqueueWriteBuffer(buffer, CL_TRUE, 0, sizeof zero, &zero);
  return buffer;
}

void Queue::drain() const noexcept {
  for (cl_command_queue queue : {get(), uploads(), readbacks()}) clFinish(queue);
}

size_t Queue::group_size_for(const cl::Kernel& kernel, size_t wanted) const {
  return std::min(wanted, kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device->id));
}

cl::Event Queue::launch(const cl::Kernel& kernel, u64 items, size_t group_size,
                        const std::vector<cl::Event>& after) const {
  group_size = group_size_for(kernel, group_size);
  const u64 groups = divide_up(items, group_size);
  const u64 rows = divide_up(groups, kMostRowItems / group_size);
  cl::Event event;
  enqueueNDRangeKernel(kernel, cl::NullRange, {divide_up(groups, rows) * group_size, rows},
                       {group_size, 1}, &after, &event);
  return event;
}

cl::Event Queue::launch_tasks(const cl::Kernel& kernel, u64 count, u32 groups_per_unit,
                              const std::vector<cl::Event>& after) const {
  const size_t group_size = group_size_for(kernel, device->ray_group_size);
  const u64 groups =
      std::min(divide_up(count, TASKS_PER_RUN), u64{device->info.compute_units} * groups_per_unit);
  cl::Event event;
  enqueueNDRangeKernel(kernel, cl::NullRange, groups * group_size, group_size, &after, &event);
  return event;
}

double seconds_of(const cl::Event& event) {
  return 1e-9 * static_cast<double>(event.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                                    event.getProfilingInfo<CL_PROFILING_COMMAND_START>());
}

}  // namespace octavo
