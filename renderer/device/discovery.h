#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "kernels/shared/types.h"

struct _cl_device_id;  // NOLINT(bugprone-reserved-identifier): OpenCL's own name

namespace octavo {

struct DeviceInfo {
  enum class Kind { kGpu, kCpu, kOther };

  _cl_device_id* id = nullptr;
  size_t index = 0;
  std::string name;
  std::string platform;
  std::string driver;
  Kind kind = Kind::kOther;
  u32 vendor = 0;
  std::optional<std::array<u32, 4>> pci_address;  // if the driver tells
  u32 compute_units = 0;
  u64 memory_bytes = 0;
  u64 max_allocation_bytes = 0;
  bool shares_host_memory = false;
  bool traces_packets = false;  // of 16 rays in a work-item; the pixels are the same either way

  [[nodiscard]] const char* kind_name() const;
};

/// All devices that can build OpenCL C 1.2. Throws, saying what to install, if there is none.
std::vector<DeviceInfo> list_devices();

/// `selector` is "gpu", "cpu", an index, or "all" or empty for the best GPU and failing that the
/// best other.
DeviceInfo choose_device(const std::vector<DeviceInfo>& devices, const std::string& selector);

/// "all" is every GPU, or every device if there is none; hardware that two drivers expose counts
/// once. Any other selector is one device. With `turn`, and a selector that is no index, GPUs like
/// the best one take turns.
std::vector<DeviceInfo> choose_devices(const std::vector<DeviceInfo>& devices,
                                       const std::string& selector, std::optional<u32> turn = {});

}  // namespace octavo
