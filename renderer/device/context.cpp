#include "renderer/device/context.h"

#include "kernels/shared/launch.h"
#include "octree/base/error.h"
#include "octree/base/units.h"

namespace octavo {

extern const std::string_view kKernelSource;  // from cmake/embed_kernels.cmake

namespace {

constexpr u32 kPacketLanes = 16;
constexpr u32 kRayGroupSize = 128;
// PoCL compiles a kernel a second time for a launch that is any wider.
constexpr u64 kMostRowItems = 65534;

// A kernel cannot take an array of buffers, so each chunk is a parameter of its own. They are
// stored in groups, so that a launch with few chunks does not pay for all.
std::string chunk_macros() {
  constexpr u32 kGroup = 8;
  static_assert(MAX_CHUNKS % kGroup == 0);
  std::string parameters;
  std::string stores;
  for (u32 chunk = 0; chunk < MAX_CHUNKS; ++chunk) {
    parameters += fmt::format("{}Chunk chunk{}", chunk > 0 ? ", " : "", chunk);
    if (chunk % kGroup == 0) stores += fmt::format("if (count > {}) {{ ", chunk);
    stores += fmt::format("table[{0}] = chunk{0}; ", chunk);
  }
  return fmt::format("#define CHUNK_PARAMETERS {}\n#define STORE_CHUNKS(table, count) {}{}\n",
                     parameters, stores, std::string(MAX_CHUNKS / kGroup, '}'));
}

}  // namespace

Context::Context(const DeviceInfo& info)
    : lanes(info.traces_packets ? kPacketLanes : 1),
      ray_group_size(info.traces_packets ? 1 : kRayGroupSize),
      compute_units(info.compute_units),
      device(info.id, true),
      context(device),
      queue(context, device, CL_QUEUE_PROFILING_ENABLE) {}

cl::Buffer Context::allocate(u64 bytes) const {
  cl::Buffer buffer(context, CL_MEM_READ_WRITE, bytes);
  const u8 zero = 0;
  queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, sizeof zero, &zero);
  return buffer;
}

cl::Program Context::build_program(const Variant& variant, std::string_view extra_source) const {
  std::string options = "-cl-std=CL1.2 -cl-denorms-are-zero -w ";
  // Left alone, NVIDIA's compiler spends registers on shading, and too few rays fit beside each
  // other.
  if (device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_nv_compiler_options") != std::string::npos) {
    options += "-cl-nv-maxrregcount=64 ";
  }
  const std::string defines = fmt::format(
      "#define PAGED {:d}\n#define SHADING {}U\n#define HAS_LOD {:d}\n#define HAS_LIGHTS {:d}\n"
      "#define HAS_LENS {:d}\n#define LANES {}\n",
      variant.is_paged, variant.shading, variant.has_lod, variant.has_lights, variant.has_lens,
      lanes);
  cl::Program program(
      context, fmt::format("{}{}{}{}", defines, chunk_macros(), kKernelSource, extra_source));
  // The C call, since the bindings hide any other failure behind that of asking for the log.
  const cl_int status = clBuildProgram(program(), 1, &device(), options.c_str(), nullptr, nullptr);
  if (status == CL_BUILD_PROGRAM_FAILURE) {
    throw Error(
        "the driver of {} could not build the kernels: update it, or choose another device with "
        "--device. Its compiler said:\n{}",
        device.getInfo<CL_DEVICE_NAME>(), program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device));
  }
  if (status != CL_SUCCESS) throw cl::Error(status, "clBuildProgram");
  return program;
}

size_t Context::group_size_for(const cl::Kernel& kernel, size_t wanted) const {
  return std::min(wanted, kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device));
}

cl::Event Context::launch(const cl::Kernel& kernel, u64 items, size_t group_size,
                          const std::vector<cl::Event>& after) const {
  group_size = group_size_for(kernel, group_size);
  const u64 groups = divide_up(items, group_size);
  const u64 rows = divide_up(groups, kMostRowItems / group_size);
  cl::Event event;
  queue.enqueueNDRangeKernel(kernel, cl::NullRange, {divide_up(groups, rows) * group_size, rows},
                             {group_size, 1}, &after, &event);
  return event;
}

cl::Event Context::launch_tasks(const cl::Kernel& kernel, u64 count, u32 groups_per_unit,
                                const std::vector<cl::Event>& after) const {
  const size_t group_size = group_size_for(kernel, ray_group_size);
  const u64 groups =
      std::min(divide_up(count, TASKS_PER_RUN), u64{compute_units} * groups_per_unit);
  cl::Event event;
  queue.enqueueNDRangeKernel(kernel, cl::NullRange, groups * group_size, group_size, &after,
                             &event);
  return event;
}

double seconds_of(const cl::Event& event) {
  return 1e-9 * static_cast<double>(event.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                                    event.getProfilingInfo<CL_PROFILING_COMMAND_START>());
}

PinnedMemory::PinnedMemory(const Context& context, size_t bytes)
    : queue_(context.queue),
      buffer_(context.context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes),
      bytes_(bytes),
      data_(queue_.enqueueMapBuffer(buffer_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes)) {}

// The C calls, because a lost device must not throw from here. Transfers may still be under way.
PinnedMemory::~PinnedMemory() {
  clEnqueueUnmapMemObject(queue_(), buffer_(), data_, 0, nullptr, nullptr);
  clFinish(queue_());
}

}  // namespace octavo
