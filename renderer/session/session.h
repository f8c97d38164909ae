#pragma once

#include <functional>
#include <memory>

#include "octree/base/reporter.h"
#include "renderer/session/lighting_data.h"
#include "renderer/session/plan.h"
#include "renderer/session/ray_setup.h"
#include "renderer/session/rounds.h"

namespace octavo {

class DeviceState;

/// Totals since the session began, and its present layout.
struct RenderStats {
  bool is_paged = false;
  u64 chunks = 0;
  u64 pool_bytes = 0;
  u64 device_bytes = 0;
  u64 pages_loaded = 0;
  u64 pages_evicted = 0;
  u64 rays = 0;  // from the camera, or given to trace()
  u64 launches = 0;
  double kernel_seconds = 0;
  double longest_launch_seconds = 0;
  double device_seconds = 0;  // making the context and building the kernels
};

/// Draws on one device, one file after another, with settings that may change. Pages stay on the
/// device until the file does. If the device runs out of memory, it starts again with half as much.
///
/// It lives on after any exception. A `stop` is heard after each launch, and throws a Cancellation.
class Session {
 public:
  /// `reporter` must outlive the session, and `file` its use.
  Session(const OctreeFile& file, DeviceInfo device, const ImageSettings& settings,
          const RenderLimits& limits, Reporter& reporter);
  ~Session();

  // If one of these throws for bad input, nothing has changed.
  void open(const OctreeFile& file);
  void configure(const ImageSettings& settings);

  /// Frees the pool and the frames until they are next needed.
  void release_buffers();

  [[nodiscard]] const DeviceInfo& device() const { return device_; }
  [[nodiscard]] const std::shared_ptr<const EnvironmentMap>& environment() const {
    return lighting_.environment;
  }

  /// Draws regions until there is none. Tiles arrive in no fixed order, and those of an unfinished
  /// region may arrive again after the device ran out of memory. The reporter hears of each sample.
  void render(const RegionSource& next_region, const TileSink& sink, std::stop_token stop = {});
  /// A whole frame for each camera, whose index is the region's.
  void render(std::span<const Camera> cameras, const TileSink& sink, std::stop_token stop = {});

  /// The first voxel along each ray from rebase(), at full detail.
  std::vector<RayAnswer> trace(std::span<const RayQuery> rays, std::stop_token stop = {});

  [[nodiscard]] RenderStats stats() const;

 private:
  [[nodiscard]] Variant variant() const;
  cl::Program program_for(const Variant& variant);
  /// Makes the pool and the frames, so that a fault shows before any work is asked for.
  void prepare();
  /// Calls `work` with an open pool, and again after each time that the device runs out of memory.
  void on_device(const Variant& variant, const std::function<void(const cl::Program&)>& work);
  void shrink_after(const cl::Error& failure);
  void close_pool();

  const OctreeFile* file_;
  DeviceInfo device_;
  ImageSettings settings_;
  RenderLimits limits_;
  u64 host_bytes_;
  Reporter& reporter_;
  LightCache lights_;
  LightingData lighting_;
  DevicePlan plan_;
  std::unique_ptr<DeviceState> state_;
  LoopStats loop_stats_;
  RenderStats totals_;  // all but what the loops and the open pool count
};

}  // namespace octavo
