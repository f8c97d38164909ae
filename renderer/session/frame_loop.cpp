#include "renderer/session/frame_loop.h"

#include <algorithm>

namespace octavo {
namespace {

// Well under the 100 ms that keep a display responsive, since the next blocks may be slower.
constexpr double kLaunchSeconds = 0.04;
// Sky is traced far faster than what may come after it, so launches grow only this much.
constexpr double kMostLaunchGrowth = 8;
constexpr double kLoadingShare = 0.6;
constexpr size_t kBeamGroupSize = 64;

}  // namespace

FrameLoop::FrameLoop(const Queue& queue, BufferStore& buffers, const FramePlan& plan,
                     const cl::Program& program, const cl::Buffer& lighting_buffer, Pool& pool)
    : queue_(queue),
      plan_(plan),
      pool_(pool),
      beam_kernel_(pool.kernel<kBeamParameters>(program, "trace_beams", false)),
      render_kernel_(pool.kernel<kRenderParameters>(program, "render", true)),
      count_buffer_(buffers.take(sizeof(BlockCounts))),
      beam_buffer_(buffers.take(plan.most_launch_blocks() * sizeof(BlockStart))),
      slots_(queue, buffers, plan_, program, lighting_buffer),
      blocks_per_launch_(plan.first_launch_blocks) {
  // A buffer that a kernel will not touch is any other one.
  for (cl::Buffer& paths : path_queues_)
    paths = pool.is_paged() ? buffers.take(plan.queue_paths * sizeof(SavedPath)) : count_buffer_;
  queue.enqueueFillBuffer(count_buffer_, u32{0}, 0, sizeof(BlockCounts));
  beam_kernel_.set("tiles", slots_.tile_buffer());
  beam_kernel_.set("listed", count_buffer_);
  beam_kernel_.set("starts", beam_buffer_);
  render_kernel_.set("tiles", slots_.tile_buffer());
  render_kernel_.set("listed", count_buffer_);
  render_kernel_.set("starts", beam_buffer_);
  render_kernel_.set("lighting", lighting_buffer);
  render_kernel_.set("frames", slots_.frame_buffer());
}

void FrameLoop::run(const TileSource& next_tile, const TileSink& sink, Reporter& reporter,
                    Interruption& interruption, LoopStats& stats) {
  const auto guarded_source = [&] {
    std::optional<ScheduledTile> tile;
    interruption.guard([&] { tile = next_tile(); });
    return tile;
  };
  while (!interruption.has_come()) {
    const TileSlots::Readback finished = slots_.read_finished();
    slots_.open(guarded_source);
    const Blocks blocks = take_blocks();
    const bool has_work = blocks.count > 0 || suspended_paths_ > 0;
    if (finished.tiles.empty() && !has_work) return;

    const std::vector<cl::Event> kernels =
        has_work ? launch(blocks, finished.done) : std::vector<cl::Event>();
    const Stopwatch since_launch;
    for (const cl::Event& transfer : finished.done) transfer.wait();
    for (const cl::Event& kernel : finished.kernels) stats.kernel_seconds += seconds_of(kernel);
    for (const TilePixels& tile : finished.tiles) interruption.guard([&] { sink(tile); });
    if (!has_work) continue;

    // The rest of the launch is for the transfer.
    pool_.send_arrivals(
        std::max(last_launch_seconds_ * kLoadingShare - since_launch.seconds(), 0.0));
    queue_.finish();
    double seconds = 0;
    for (const cl::Event& kernel : kernels) {
      kernel.wait();  // throws if it failed
      seconds += seconds_of(kernel);
    }
    stats.add_launch(seconds);
    const u64 samples = adapt_launch_size(blocks, pool_.end_round(), seconds);
    interruption.guard([&] { reporter.advance(samples); });
  }
}

// As many as the time of a launch allows, and as the queue should have room for, going by the last.
Blocks FrameLoop::take_blocks() {
  double limit = std::min<double>(blocks_per_launch_, plan_.most_launch_blocks());
  if (pool_.is_paged()) {
    if (suspended_paths_ > 0 && (2 * suspended_paths_ > plan_.queue_paths || pool_.is_congested()))
      return {};
    const double room = plan_.queue_paths - suspended_paths_;
    limit = std::min(limit, room / BLOCK_PIXELS / std::clamp(2 * suspended_share_, 1e-6, 1.0));
  }
  return slots_.take(std::max(static_cast<u32>(limit), 1U));
}

std::vector<cl::Event> FrameLoop::launch(const Blocks& blocks,
                                         const std::vector<cl::Event>& after) {
  const Round round{pool_.begin_round(blocks.count == 0),
                    suspended_paths_,
                    plan_.blocks_per_slot(),
                    blocks.first,
                    blocks.count,
                    plan_.queue_paths - suspended_paths_};
  std::vector<cl::Event> kernels;
  if (blocks.count > 0) {
    beam_kernel_.set("round", round);
    kernels.push_back(queue_.launch(beam_kernel_, blocks.count, kBeamGroupSize));
  }
  std::swap(path_queues_[0], path_queues_[1]);
  render_kernel_.set("round", round);
  render_kernel_.set("resumed", path_queues_[0]);
  render_kernel_.set("suspended", path_queues_[1]);
  const u64 tasks = (divide_up(suspended_paths_, BLOCK_PIXELS) + blocks.count) * BLOCK_PIXELS;
  kernels.push_back(
      queue_.launch_tasks(render_kernel_, tasks, plan_.render_groups_per_unit, after));
  pool_.follow_launch();
  return kernels;
}

u64 FrameLoop::adapt_launch_size(const Blocks& blocks, const Feedback& feedback, double seconds) {
  const bool has_dropped_paths = feedback.new_paths > plan_.queue_paths - suspended_paths_;
  suspended_paths_ = feedback.suspended_paths;
  last_launch_seconds_ = seconds;
  slots_.note_waiting(feedback);
  if (blocks.count == 0) return 0;
  // A miss is remembered for a while: one patch of sky says little about the next blocks.
  suspended_share_ = std::max(static_cast<double>(feedback.new_paths) / blocks.count / BLOCK_PIXELS,
                              suspended_share_ / 4);
  const double in_time = blocks.count * kLaunchSeconds / std::max(seconds, 1e-6);
  if (seconds > kLaunchSeconds || in_time > blocks_per_launch_) {
    blocks_per_launch_ =
        std::clamp(in_time, blocks_per_launch_ / 4,
                   std::min(2 * blocks_per_launch_, kMostLaunchGrowth * plan_.first_launch_blocks));
  }
  if (!has_dropped_paths) return slots_.start(blocks);
  // A pixel that is traced twice gets the same value twice, so starting again loses only time.
  slots_.put_back(blocks);
  return 0;
}

}  // namespace octavo
