#include "renderer/session/device_state.h"

namespace octavo {

DeviceState::DeviceState(std::shared_ptr<Device> device)
    : queue(std::move(device)), pool_buffers_(queue), work_buffers_(queue) {}

void DeviceState::close_frames() {
  queue.drain();
  frames_.reset();
}

void DeviceState::close_pool() {
  close_frames();
  pool_.reset();
}

void DeviceState::restart_work_buffers(const DevicePlan& plan) {
  const WorkBudget budget = plan.work_budget();
  work_buffers_.restart({plan.frames.device_bytes(), budget.device_bytes},
                        {plan.frames.pinned_bytes(), budget.host_bytes});
  if (lighting_bytes_ == plan.lighting_bytes()) return;
  lighting_buffer_ = {};
  lighting_bytes_ = 0;
  sent_environment_.reset();
}

Pool& DeviceState::open_pool(const DevicePlan& plan, const cl::Program& program,
                             const OctreeFile& file) {
  if (pool_) return *pool_;
  // The new pool may need room that the old frames had.
  restart_work_buffers(plan);
  const WorkBudget budget = plan.pool_budget();
  pool_buffers_.restart({plan.pool.device_bytes(), budget.device_bytes},
                        {plan.pool.pinned_bytes(), budget.host_bytes});
  return pool_.emplace(queue, pool_buffers_, plan.pool, program, file);
}

void DeviceState::send(const LightingData& lighting) {
  if (lighting_bytes_ == 0) lighting_buffer_ = queue.allocate(lighting.bytes());
  lighting_bytes_ = lighting.bytes();
  queue.enqueueWriteBuffer(lighting_buffer_, CL_TRUE, 0, sizeof(LightingParameters),
                           &lighting.parameters);
  if (lighting.environment == sent_environment_.lock() || !lighting.environment) return;
  queue.enqueueWriteBuffer(lighting_buffer_, CL_TRUE, sizeof(LightingParameters),
                           lighting.bytes() - sizeof(LightingParameters),
                           lighting.environment->words.data());
  sent_environment_ = lighting.environment;
}

FrameLoop& DeviceState::open_frames(const DevicePlan& plan, const cl::Program& program,
                                    const LightingData& lighting) {
  if (frames_) return *frames_;
  restart_work_buffers(plan);
  send(lighting);
  return frames_.emplace(queue, work_buffers_, plan.frames, program, lighting_buffer_,
                         pool_.value());
}

QueryLoop DeviceState::open_queries(const DevicePlan& plan, const cl::Program& program,
                                    size_t ray_count) {
  close_frames();
  return {queue, work_buffers_, plan.work_budget(), program, pool_.value(), ray_count};
}

}  // namespace octavo
