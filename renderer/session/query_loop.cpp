#include "renderer/session/query_loop.h"

namespace octavo {
namespace {

constexpr u32 kGroupsPerUnit = 16;
// It bounds the time of a launch.
constexpr u64 kGpuRaysPerUnit = u64{1} << 17;
constexpr u64 kCpuRaysPerUnit = u64{1} << 16;

}  // namespace

QueryLoop::QueryLoop(const Queue& queue, BufferStore& buffers, const WorkBudget& budget,
                     const cl::Program& program, Pool& pool, size_t ray_count)
    : queue_(queue),
      pool_(pool),
      kernel_(pool.kernel<kQueryParameters>(program, "answer_queries", true)) {
  const DeviceInfo& device = queue.device->info;
  const u64 ray_bytes =
      sizeof(RayQuery) + sizeof(RayAnswer) + (pool.is_paged() ? sizeof(SavedRay) : 0);
  const u64 rays_per_unit =
      device.kind == DeviceInfo::Kind::kGpu ? kGpuRaysPerUnit : kCpuRaysPerUnit;
  batch_size_ = std::min(
      {u64{ray_count}, device.compute_units * rays_per_unit,
       std::min(budget.device_bytes - sizeof(u32), device.max_allocation_bytes) / ray_bytes});
  buffers.restart({sizeof(u32) + batch_size_ * ray_bytes, budget.device_bytes},
                  {0, budget.host_bytes});
  runs_taken_ = buffers.take(sizeof(u32));
  queries_ = buffers.take(batch_size_ * sizeof(RayQuery));
  answers_ = buffers.take(batch_size_ * sizeof(RayAnswer));
  // A buffer that the kernel will not touch is any other one.
  saved_ = pool.is_paged() ? buffers.take(batch_size_ * sizeof(SavedRay)) : runs_taken_;
  kernel_.set("runs_taken", runs_taken_);
  kernel_.set("queries", queries_);
  kernel_.set("answers", answers_);
  kernel_.set("saved", saved_);
}

bool QueryLoop::run_round(u32 count, bool is_resuming, LoopStats& stats) {
  kernel_.set("round", pool_.begin_round(is_resuming));
  kernel_.set("count", count);
  kernel_.set("is_resuming", is_resuming ? 1U : 0U);
  queue_.enqueueFillBuffer(runs_taken_, u32{0}, 0, sizeof(u32));
  const cl::Event launch = queue_.launch_tasks(kernel_, count, kGroupsPerUnit);
  pool_.follow_launch();
  queue_.finish();
  launch.wait();  // throws if it failed
  stats.add_launch(seconds_of(launch));
  return pool_.end_round().is_tile_waiting[0] != 0;
}

void QueryLoop::run(std::span<const RayQuery> rays, std::span<RayAnswer> answers,
                    Interruption& interruption, LoopStats& stats) {
  for (size_t first = 0; first < rays.size(); first += batch_size_) {
    const auto count = static_cast<u32>(std::min(batch_size_, rays.size() - first));
    queue_.enqueueWriteBuffer(queries_, CL_TRUE, 0, count * sizeof(RayQuery), &rays[first]);
    for (bool is_resuming = false;; is_resuming = true) {
      if (interruption.has_come()) return;
      if (!run_round(count, is_resuming, stats)) break;
    }
    queue_.enqueueReadBuffer(answers_, CL_TRUE, 0, count * sizeof(RayAnswer), &answers[first]);
  }
}

}  // namespace octavo
