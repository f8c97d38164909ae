#include "renderer/device/device.h"

#include "octree/base/error.h"

namespace octavo {

extern const std::string_view kKernelSource;  // from cmake/embed_kernels.cmake

namespace {

constexpr u32 kPacketLanes = 16;
constexpr u32 kRayGroupSize = 128;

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

struct OpenDevices {
  std::mutex mutex;
  std::map<std::pair<cl_device_id, bool>, std::weak_ptr<Device>> by_id_and_packets;
};

OpenDevices& open_devices() {
  static OpenDevices devices;
  return devices;
}

}  // namespace

Device::Device(DeviceInfo device_info)
    : info(std::move(device_info)),
      lanes(info.traces_packets ? kPacketLanes : 1),
      ray_group_size(info.traces_packets ? 1 : kRayGroupSize),
      id(info.id, true),
      context(id) {}

std::shared_ptr<Device> Device::open(const DeviceInfo& info) {
  OpenDevices& devices = open_devices();
  std::unique_lock lock(devices.mutex);
  std::weak_ptr<Device>& known = devices.by_id_and_packets[{info.id, info.traces_packets}];
  if (auto device = known.lock()) return device;
  // Making a context is slow, and those of several GPUs are made side by side.
  lock.unlock();
  auto device = std::make_shared<Device>(info);
  lock.lock();
  known = device;
  return device;
}

void Device::retire() {
  OpenDevices& devices = open_devices();
  const std::scoped_lock lock(devices.mutex);
  std::weak_ptr<Device>& known = devices.by_id_and_packets[{info.id, info.traces_packets}];
  if (known.lock().get() == this) known.reset();
}

cl::Program Device::program(const Variant& variant,
                            const std::function<void(const cl::Program&)>& check) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = programs_.find(variant); found != programs_.end()) return found->second;
  const cl::Program built = build_program(variant);
  check(built);
  return programs_[variant] = built;
}

cl::Program Device::build_program(const Variant& variant, std::string_view extra_source) const {
  std::string options = "-cl-std=CL1.2 -cl-denorms-are-zero -w ";
  // Left alone, NVIDIA's compiler spends registers on shading, and too few rays fit beside each
  // other.
  if (id.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_nv_compiler_options") != std::string::npos) {
    options += fmt::format("-cl-nv-maxrregcount={} ",
                           variant.has_surface && variant.shading >= SHADING_LIT ? 72 : 64);
  }
  const std::string defines = fmt::format(
      "#define PAGED {:d}\n#define SHADING {}U\n#define HAS_LOD {:d}\n#define HAS_LIGHTS {:d}\n"
      "#define HAS_LENS {:d}\n#define QUERIES {:d}\n#define HAS_SURFACE {:d}\n#define LANES {}\n",
      variant.is_paged, variant.shading, variant.has_lod, variant.has_lights, variant.has_lens,
      variant.answers_queries, variant.has_surface, lanes);
  cl::Program program(
      context, fmt::format("{}{}{}{}", defines, chunk_macros(), kKernelSource, extra_source));
  // The C call, since the bindings hide any other failure behind that of asking for the log.
  const cl_int status = clBuildProgram(program(), 1, &id(), options.c_str(), nullptr, nullptr);
  if (status == CL_BUILD_PROGRAM_FAILURE) {
    throw SystemFailure(
        "the driver of {} could not build the kernels: update it, or choose another device with "
        "--device. Its compiler said:\n{}",
        id.getInfo<CL_DEVICE_NAME>(), program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(id));
  }
  if (status != CL_SUCCESS) throw cl::Error(status, "clBuildProgram");
  return program;
}

bool is_out_of_memory(const cl::Error& failure) {
  return failure.err() == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
         failure.err() == CL_OUT_OF_RESOURCES || failure.err() == CL_OUT_OF_HOST_MEMORY ||
         failure.err() == CL_INVALID_BUFFER_SIZE ||
         failure.err() == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
}

}  // namespace octavo
