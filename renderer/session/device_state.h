#pragma once

#include "renderer/session/frame_loop.h"
#include "renderer/session/lighting_data.h"
#include "renderer/session/query_loop.h"

namespace octavo {

/// All that a session has on its device. Each part is made when it is first needed, and its buffers
/// go to the part that replaces it.
class DeviceState {
 public:
  explicit DeviceState(std::shared_ptr<Device> device);
  DeviceState(const DeviceState&) = delete;
  DeviceState& operator=(const DeviceState&) = delete;
  ~DeviceState() { queue.drain(); }

  void close_frames();
  /// And the frames with it.
  void close_pool();

  /// `program` is any of the plan's mapping. `file` must stay open until the pool is closed.
  Pool& open_pool(const DevicePlan& plan, const cl::Program& program, const OctreeFile& file);
  // These two need an open pool.
  FrameLoop& open_frames(const DevicePlan& plan, const cl::Program& program,
                         const LightingData& lighting);
  QueryLoop open_queries(const DevicePlan& plan, const cl::Program& program, size_t ray_count);

  [[nodiscard]] const std::optional<Pool>& pool() const { return pool_; }
  /// What its buffers take now.
  [[nodiscard]] u64 device_bytes() const {
    return pool_buffers_.device_bytes() + work_buffers_.device_bytes() + lighting_bytes_;
  }

  Queue queue;

 private:
  void restart_work_buffers(const DevicePlan& plan);
  void send(const LightingData& lighting);

  BufferStore pool_buffers_;
  BufferStore work_buffers_;
  cl::Buffer lighting_buffer_;
  u64 lighting_bytes_ = 0;
  std::weak_ptr<const EnvironmentMap> sent_environment_;
  std::optional<Pool> pool_;
  std::optional<FrameLoop> frames_;
};

}  // namespace octavo
