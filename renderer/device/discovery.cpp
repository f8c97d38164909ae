#include "renderer/device/discovery.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "octree/base/error.h"
#include "octree/base/io/machine.h"
#include "octree/base/units.h"
#include "renderer/device/opencl.h"

namespace octavo {
namespace {

// A driver that has no room to load looks like none at all.
std::string_view advice() {
  if (usable_memory_bytes() < kGiB / 2)
    return "a driver needs more memory than this process may have";
  return "install your GPU's OpenCL driver, or PoCL to render on the CPU (Debian and Ubuntu: "
         "apt install pocl-opencl-icd)";
}

// The version is "OpenCL C <major>.<minor> <the vendor's words>".
bool builds_our_kernels(const cl::Device& device) {
  return device.getInfo<CL_DEVICE_AVAILABLE>() == CL_TRUE &&
         device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() == CL_TRUE &&
         device.getInfo<CL_DEVICE_OPENCL_C_VERSION>() >= "OpenCL C 1.2";
}

// Its domain, bus, device and function.
std::optional<std::array<u32, 4>> pci_address_of(const cl::Device& device) {
  std::array<u32, 4> address{};
  if (device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_khr_pci_bus_info") == std::string::npos ||
      clGetDeviceInfo(device(), CL_DEVICE_PCI_BUS_INFO_KHR, sizeof address, address.data(),
                      nullptr) != CL_SUCCESS)
    return std::nullopt;
  return address;
}

DeviceInfo describe(const cl::Device& device, const cl::Platform& platform, size_t index) {
  DeviceInfo info;
  info.id = device();
  info.index = index;
  info.name = device.getInfo<CL_DEVICE_NAME>();
  info.platform = platform.getInfo<CL_PLATFORM_NAME>();
  info.driver = device.getInfo<CL_DRIVER_VERSION>();
  const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
  if ((type & CL_DEVICE_TYPE_GPU) != 0) info.kind = DeviceInfo::Kind::kGpu;
  if ((type & CL_DEVICE_TYPE_CPU) != 0) info.kind = DeviceInfo::Kind::kCpu;
  info.vendor = device.getInfo<CL_DEVICE_VENDOR_ID>();
  info.pci_address = pci_address_of(device);
  info.compute_units = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();
  info.memory_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>();
  info.max_allocation_bytes = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
  info.shares_host_memory = info.kind == DeviceInfo::Kind::kCpu ||
                            device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() == CL_TRUE;
  info.traces_packets = info.kind == DeviceInfo::Kind::kCpu && (type & CL_DEVICE_TYPE_GPU) == 0;
  return info;
}

auto rank_of(const DeviceInfo& device) {
  return std::tuple(device.kind == DeviceInfo::Kind::kGpu, !device.shares_host_memory,
                    device.compute_units, device.memory_bytes);
}

// One driver lists each of its devices once. Between two drivers, only an address tells a vendor's
// GPUs apart, and all CPU devices are the same cores.
bool is_same_hardware(const DeviceInfo& a, const DeviceInfo& b) {
  if (a.platform == b.platform || a.kind != b.kind) return false;
  if (a.pci_address && b.pci_address) return a.pci_address == b.pci_address;
  return a.kind == DeviceInfo::Kind::kCpu || a.vendor == b.vendor;
}

// Hardware goes to the driver that ranks highest. The order of the list stays.
std::vector<DeviceInfo> each_once(std::vector<DeviceInfo> devices) {
  std::ranges::stable_sort(devices, std::greater(), rank_of);
  std::vector<DeviceInfo> kept;
  for (const DeviceInfo& device : devices) {
    if (std::ranges::none_of(kept, [&](const auto& one) { return is_same_hardware(one, device); }))
      kept.push_back(device);
  }
  std::ranges::sort(kept, {}, &DeviceInfo::index);
  return kept;
}

}  // namespace

const char* DeviceInfo::kind_name() const {
  if (kind == Kind::kOther) return "other";
  return kind == Kind::kGpu ? "gpu" : "cpu";
}

std::vector<DeviceInfo> list_devices() {
  std::vector<cl::Platform> platforms;
  try {
    cl::Platform::get(&platforms);
  } catch (const cl::Error&) {
    platforms.clear();
  }
  if (platforms.empty()) throw SystemFailure("no OpenCL platform was found: {}", advice());

  std::vector<DeviceInfo> found;
  for (const cl::Platform& platform : platforms) {
    try {
      std::vector<cl::Device> devices;
      platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
      for (const cl::Device& device : devices) {
        if (builds_our_kernels(device)) found.push_back(describe(device, platform, found.size()));
      }
    } catch (const cl::Error&) {
      continue;  // a driver whose hardware is gone must not hide the others
    }
  }
  if (found.empty())
    throw SystemFailure("OpenCL is installed, but has no device for OpenCL C 1.2: {}", advice());
  return found;
}

DeviceInfo choose_device(const std::vector<DeviceInfo>& devices, const std::string& selector) {
  const DeviceInfo* best = nullptr;
  std::vector<std::string> names;
  for (const DeviceInfo& device : devices) {
    names.push_back(fmt::format("{} ({}, {})", device.index, device.name, device.kind_name()));
    const bool fits = selector.empty() || selector == "all" || selector == device.kind_name() ||
                      selector == std::to_string(device.index);
    if (fits && (best == nullptr || rank_of(device) > rank_of(*best))) best = &device;
  }
  if (best != nullptr) return *best;
  throw Error(
      "no OpenCL device matches --device {}; the choice is {}{}", selector, fmt::join(names, ", "),
      selector == "gpu" ? ". Install the GPU's OpenCL driver; in a container with NVIDIA's, set "
                          "OCL_ICD_VENDORS=libnvidia-opencl.so.1"
                        : "");
}

std::vector<DeviceInfo> choose_devices(const std::vector<DeviceInfo>& devices,
                                       const std::string& selector, std::optional<u32> turn) {
  std::vector<DeviceInfo> gpus = devices;
  std::erase_if(gpus,
                [](const DeviceInfo& device) { return device.kind != DeviceInfo::Kind::kGpu; });
  if (selector == "all") return each_once(gpus.empty() ? devices : gpus);
  const DeviceInfo best = choose_device(devices, selector);
  std::erase_if(gpus, [&](const DeviceInfo& device) {
    return device.name != best.name || device.platform != best.platform;
  });
  const bool takes_turns = turn && !gpus.empty() && (selector.empty() || selector == "gpu");
  return {takes_turns ? gpus[turn.value_or(0) % gpus.size()] : best};
}

}  // namespace octavo
