#pragma once

#include <functional>
#include <memory>

#include "octree/base/reporter.h"
#include "octree/format/octree_file.h"
#include "renderer/session/lighting_data.h"
#include "renderer/session/plan.h"
#include "renderer/session/ray_setup.h"

namespace octavo {

struct Session;

/// Totals since the renderer was made, and its present layout.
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

/// Draws one file on one device. Pages stay on the device from call to call. If the device runs out
/// of memory, it starts again with half as much.
class Renderer {
 public:
  /// `file` and `reporter` must outlive the renderer.
  Renderer(const OctreeFile& file, DeviceInfo device, const ImageSettings& settings,
           const RenderLimits& limits, Reporter& reporter);
  ~Renderer();

  using Sink = std::function<void(const TilePixels&)>;

  /// Draws regions until there is none. Tiles arrive in no fixed order, and those of an unfinished
  /// region may arrive again after the device ran out of memory. The reporter hears of each sample.
  void render(const RegionSource& next_region, const Sink& sink);
  /// A whole frame for each camera, whose index is the region's.
  void render(std::span<const Camera> cameras, const Sink& sink);

  /// The first voxel along each ray from rebase(), at full detail. Needs the resident mapping.
  std::vector<RayAnswer> trace(std::span<const RayQuery> rays);

  [[nodiscard]] RenderStats stats() const;

 private:
  void with_session(const std::function<void(Session&)>& work);
  void close_session();

  const OctreeFile& file_;
  DeviceInfo device_;
  ImageSettings settings_;
  RenderLimits limits_;
  Reporter& reporter_;
  LightingData lighting_;
  DevicePlan plan_;
  std::unique_ptr<Session> session_;
  RenderStats closed_;  // all but what the open session counts
};

}  // namespace octavo
