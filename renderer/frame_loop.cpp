#include "renderer/frame_loop.h"

#include <algorithm>

namespace octavo {
namespace {

// Well under the 100 ms that keep a display responsive, since the next blocks may be slower.
constexpr double kLaunchSeconds = 0.04;
// Sky is traced far faster than what may come after it, so launches grow only this much.
constexpr double kMostLaunchGrowth = 8;
constexpr double kLoadingShare = 0.6;
constexpr size_t kBeamGroupSize = 64;
constexpr u32 kRenderGroupsPerUnit = 64;

u32 block_count_of(const Tile& tile) {
  return static_cast<u32>(divide_up(tile.size[0], BLOCK_SIDE) *
                          divide_up(tile.size[1], BLOCK_SIDE));
}

}  // namespace

FrameLoop::FrameLoop(const Context& context, const DevicePlan& plan, const cl::Program& program,
                     Residency& residency)
    : context_(context),
      plan_(plan),
      residency_(residency),
      beam_kernel_(program, "trace_beams"),
      render_kernel_(program, "render"),
      round_argument_(residency.bind(render_kernel_, true)),
      tile_buffer_(context.allocate(plan.tile_slots * sizeof(Tile))),
      count_buffer_(context.allocate(sizeof(BlockCounts))),
      beam_buffer_(context.allocate(plan.tile_pixels() / BLOCK_PIXELS * sizeof(BlockStart))),
      color_buffer_(context.allocate(plan.tile_slots * plan.tile_pixels() * sizeof(u32))),
      // A buffer that a kernel will not touch is any other one.
      depth_buffer_(plan.bytes_per_pixel > sizeof(u32)
                        ? context.allocate(plan.tile_slots * plan.tile_pixels() * sizeof(float))
                        : color_buffer_),
      tiles_(context, plan.tile_slots * sizeof(Tile)),
      pixels_(context, plan.tile_pixels() * plan.bytes_per_pixel),
      readback_queue_(context),
      open_tiles_(plan.tile_slots),
      blocks_per_launch_(plan.first_launch_blocks) {
  for (cl::Buffer& queue : queues_) {
    queue = plan.is_paged ? context.allocate(u64{plan.queue_paths} * PATH_BYTES) : color_buffer_;
  }
  residency.bind(beam_kernel_, false);
  for (cl::Kernel* kernel : {&beam_kernel_, &render_kernel_}) {
    kernel->setArg(round_argument_ + 1, tile_buffer_);
    kernel->setArg(round_argument_ + 2, count_buffer_);
    kernel->setArg(round_argument_ + 3, beam_buffer_);
  }
  render_kernel_.setArg(round_argument_ + 4, color_buffer_);
  render_kernel_.setArg(round_argument_ + 5, depth_buffer_);
  context.queue.enqueueFillBuffer(count_buffer_, u32{0}, 0, sizeof(BlockCounts));
}

void FrameLoop::run(const TileSource& next_tile, const TileSink& sink, Reporter& reporter,
                    LoopStats& stats) {
  while (true) {
    const std::optional<Readback> finished = read_finished_tile();
    if (unstarted_.empty()) open_tile(next_tile);
    const Blocks blocks = take_blocks();
    const bool has_work = blocks.count > 0 || suspended_paths_ > 0;
    if (!finished && !has_work) return;

    const std::vector<cl::Event> kernels =
        has_work ? launch(blocks, finished) : std::vector<cl::Event>();
    context_.queue.flush();
    if (finished) {
      finished->done.wait();
      sink(finished->pixels);
    }
    context_.queue.finish();
    if (!has_work) continue;

    double seconds = 0;
    for (const cl::Event& kernel : kernels) {
      kernel.wait();  // throws if it failed
      seconds += seconds_of(kernel);
    }
    ++stats.launches;
    stats.kernel_seconds += seconds;
    stats.longest_launch_seconds = std::max(stats.longest_launch_seconds, seconds);
    reporter.advance(u64{BLOCK_PIXELS} * learn(blocks, residency_.end_round(), seconds));
  }
}

// The reading runs beside the uploads and the beams. The next render kernel waits for it, so the
// slot is free at once.
std::optional<FrameLoop::Readback> FrameLoop::read_finished_tile() {
  const auto open =
      std::min_element(open_tiles_.begin(), open_tiles_.end(), [](const auto& a, const auto& b) {
        return std::pair(!a.is_finished(), a.frame) < std::pair(!b.is_finished(), b.frame);
      });
  if (!open->is_finished()) return std::nullopt;
  open->is_open = false;
  const Tile& tile = tiles_.as<Tile>()[static_cast<size_t>(open - open_tiles_.begin())];
  const size_t count = size_t{tile.size[0]} * tile.size[1];
  Readback readback{
      {open->frame, {tile.corner[0], tile.corner[1]}, {tile.size[0], tile.size[1]}, {}, {}}, {}};
  const auto read = [&]<typename T>(const cl::Buffer& buffer, std::span<T> to) {
    readback_queue_.enqueueReadBuffer(buffer, CL_FALSE, tile.first_pixel * sizeof(T),
                                      to.size_bytes(), to.data(), nullptr, &readback.done);
    return to;
  };
  if (plan_.shading != SHADING_NONE)
    readback.pixels.colors = read(color_buffer_, pixels_.as<u32>().first(count));
  if (tile.has_depth != 0)
    readback.pixels.depths = read(depth_buffer_, pixels_.as<float>().last(count));
  readback_queue_.flush();
  return readback;
}

void FrameLoop::open_tile(const TileSource& next_tile) {
  const auto open = std::find_if(open_tiles_.begin(), open_tiles_.end(),
                                 [](const auto& tile) { return !tile.is_open; });
  if (open == open_tiles_.end()) return;
  const std::optional<FrameTile> next = next_tile();
  if (!next) return;
  const auto slot = static_cast<u32>(open - open_tiles_.begin());
  Tile& tile = tiles_.as<Tile>()[slot];
  tile = next->tile;
  tile.first_pixel = static_cast<u32>(slot * plan_.tile_pixels());
  context_.queue.enqueueWriteBuffer(tile_buffer_, CL_FALSE, slot * sizeof(Tile), sizeof(Tile),
                                    &tile);
  *open = {next->frame, block_count_of(tile), true, false};
  unstarted_.push_back({slot, 0, open->blocks_to_start});
}

// As many as the time of a launch allows, and as the queue should have room for, going by the last.
FrameLoop::Blocks FrameLoop::take_blocks() {
  if (unstarted_.empty()) return {};
  double limit = blocks_per_launch_;
  if (plan_.is_paged) {
    if (suspended_paths_ > 0 &&
        (2 * suspended_paths_ > plan_.queue_paths || residency_.is_congested()))
      return {};
    const double room = plan_.queue_paths - suspended_paths_;
    limit = std::min(limit, room / BLOCK_PIXELS / std::clamp(2 * suspended_share_, 1e-6, 1.0));
  }
  Blocks& next = unstarted_.front();
  const Blocks taken{next.tile_slot, next.first,
                     std::clamp(static_cast<u32>(limit), 1U, next.count)};
  next.first += taken.count;
  next.count -= taken.count;
  if (next.count == 0) unstarted_.pop_front();
  return taken;
}

std::vector<cl::Event> FrameLoop::launch(const Blocks& blocks,
                                         const std::optional<Readback>& readback) {
  const u64 tasks = (divide_up(suspended_paths_, BLOCK_PIXELS) + blocks.count) * BLOCK_PIXELS;
  const Round round{++round_,     suspended_paths_, blocks.tile_slot,
                    blocks.first, blocks.count,     plan_.queue_paths - suspended_paths_};
  residency_.begin_round(round.number, blocks.count == 0);
  std::vector<cl::Event> kernels;
  if (blocks.count > 0) {
    beam_kernel_.setArg(round_argument_, round);
    kernels.push_back(context_.launch(beam_kernel_, blocks.count, kBeamGroupSize));
  }
  std::swap(queues_[0], queues_[1]);
  render_kernel_.setArg(round_argument_, round);
  render_kernel_.setArg(round_argument_ + 6, queues_[0]);
  render_kernel_.setArg(round_argument_ + 7, queues_[1]);
  const auto after = readback ? std::vector{readback->done} : std::vector<cl::Event>();
  kernels.push_back(context_.launch_tasks(render_kernel_, tasks, kRenderGroupsPerUnit, after));
  // The rest of the launch is for the transfer.
  residency_.overlap_launch(last_launch_seconds_ * kLoadingShare);
  return kernels;
}

u32 FrameLoop::learn(const Blocks& blocks, const Feedback& feedback, double seconds) {
  const bool has_dropped_paths = feedback.new_paths > plan_.queue_paths - suspended_paths_;
  suspended_paths_ = feedback.suspended_paths;
  last_launch_seconds_ = seconds;
  for (size_t slot = 0; slot < open_tiles_.size(); ++slot) {
    open_tiles_[slot].is_waiting = feedback.is_tile_waiting[slot] != 0;
  }
  if (blocks.count == 0) return 0;
  // A pixel that is traced twice gets the same value twice, so starting again loses only time.
  if (has_dropped_paths) {
    unstarted_.push_front(blocks);
  } else {
    open_tiles_[blocks.tile_slot].blocks_to_start -= blocks.count;
  }
  // A miss is remembered for a while: one patch of sky says little about the next blocks.
  suspended_share_ = std::max(static_cast<double>(feedback.new_paths) / blocks.count / BLOCK_PIXELS,
                              suspended_share_ / 4);
  const double in_time = blocks.count * kLaunchSeconds / std::max(seconds, 1e-6);
  if (seconds > kLaunchSeconds || in_time > blocks_per_launch_) {
    blocks_per_launch_ =
        std::clamp(in_time, blocks_per_launch_ / 4,
                   std::min(2 * blocks_per_launch_, kMostLaunchGrowth * plan_.first_launch_blocks));
  }
  return has_dropped_paths ? 0 : blocks.count;
}

}  // namespace octavo
