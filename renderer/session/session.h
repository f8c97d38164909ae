#pragma once

#include "renderer/session/frame_loop.h"

namespace octavo {

/// All that lives in one OpenCL context. A failed allocation may ruin that, so after any cl::Error
/// it is replaced whole.
struct Session {
  /// Is shown the kernels before any buffer is made, and may refuse them by throwing.
  using ProgramCheck = std::function<void(const Context&, const cl::Program&)>;

  /// `device_plan` and `file` must outlive it.
  Session(const DeviceInfo& device, const DevicePlan& device_plan, const ImageSettings& settings,
          const LightingData& lighting, const OctreeFile& file, const ProgramCheck& check);

  /// Needs a plan that is not paged.
  void trace(std::span<const RayQuery> rays, std::span<RayAnswer> answers);

  const DevicePlan& plan;
  u64 max_allocation_bytes;
  Stopwatch since_start;
  Context context;
  cl::Program program;
  double device_seconds;
  Pool pool;
  FrameLoop loop;
  LoopStats stats;
};

/// Whether a smaller plan might avoid the failure.
bool is_out_of_memory(const cl::Error& failure);

}  // namespace octavo
