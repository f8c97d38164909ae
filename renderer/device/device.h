#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include "kernels/shared/launch.h"
#include "renderer/device/discovery.h"
#include "renderer/device/opencl.h"

namespace octavo {

/// What a program is specialised for. kernels/traverse/prelude.cl explains the parts.
struct Variant {
  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the 0 in the generated comparison for a pointer
  auto operator<=>(const Variant&) const = default;

  bool is_paged = false;
  u32 shading = SHADING_NONE;
  bool has_lod = false;
  bool has_lights = false;
  bool has_lens = false;
  bool answers_queries = false;
  bool has_surface = false;
};

/// An OpenCL context and the programs that were built in it. Any number of threads may share one.
class Device {
 public:
  explicit Device(DeviceInfo device_info);

  /// The one that others in this process have open, or else a new one.
  static std::shared_ptr<Device> open(const DeviceInfo& info);
  /// A failed call may ruin a context, so after one, open() does not give this device again.
  void retire();

  /// Builds it on first use, and then shows it to `check`, which may refuse it by throwing.
  cl::Program program(const Variant& variant, const std::function<void(const cl::Program&)>& check);
  /// Builds the embedded kernels, followed by `extra_source`. Throws with the compiler's log.
  [[nodiscard]] cl::Program build_program(const Variant& variant,
                                          std::string_view extra_source = {}) const;

  const DeviceInfo info;
  const u32 lanes;
  const u32 ray_group_size;
  const cl::Device id;
  const cl::Context context;

 private:
  std::mutex mutex_;
  std::map<Variant, cl::Program> programs_;
};

/// Whether asking for less memory might avoid the failure.
bool is_out_of_memory(const cl::Error& failure);

}  // namespace octavo
