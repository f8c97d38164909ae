#include "renderer/session/session.h"

#include "octree/base/io/machine.h"
#include "renderer/session/device_state.h"
#include "renderer/session/driver_check.h"
#include "renderer/session/tile_scheduler.h"

namespace octavo {

Session::Session(const OctreeFile& file, DeviceInfo device, const ImageSettings& settings,
                 const RenderLimits& limits, Reporter& reporter)
    : file_(&file),
      device_(std::move(device)),
      settings_(settings),
      limits_(limits),
      host_bytes_(limits.host_bytes.value_or(usable_memory_bytes() / 2)),
      reporter_(reporter),
      lighting_(file, settings, host_bytes_, lights_),
      plan_(device_, limits_, settings, file.header().page_count, lighting_.bytes()) {
  prepare();
}

Session::~Session() = default;

void Session::open(const OctreeFile& file) {
  LightCache lights{lights_.environment, {}};
  LightingData lighting(file, settings_, host_bytes_, lights);
  plan_ = DevicePlan(device_, limits_, settings_, file.header().page_count, lighting.bytes());
  close_pool();
  file_ = &file;
  lights_ = std::move(lights);
  lighting_ = std::move(lighting);
}

void Session::configure(const ImageSettings& settings) {
  LightingData lighting(*file_, settings, host_bytes_, lights_);
  if (settings == settings_ && lighting.environment == lighting_.environment) return;
  if (!plan_.adapt(device_, settings, lighting.bytes())) {
    plan_ = DevicePlan(device_, limits_, settings, file_->header().page_count, lighting.bytes());
    close_pool();
  }
  if (state_) state_->close_frames();
  settings_ = settings;
  lighting_ = std::move(lighting);
}

Variant Session::variant() const {
  return {plan_.pool.is_paged, static_cast<u32>(settings_.shading),
          settings_.lod_for(file_->header()) > 0, lighting_.has_lights(), settings_.has_distortion};
}

cl::Program Session::program_for(const Variant& variant) {
  const Stopwatch stopwatch;
  if (!state_) state_ = std::make_unique<DeviceState>(Device::open(device_));
  const std::shared_ptr<Device>& device = state_->queue.device;
  cl::Program program = device->program(
      variant, [&](const cl::Program& built) { check_driver(device, built, variant); });
  totals_.device_seconds += stopwatch.seconds();
  return program;
}

void Session::close_pool() {
  if (!state_) return;
  if (const std::optional<Pool>& pool = state_->pool()) {
    totals_.pages_loaded += pool->pages_loaded;
    totals_.pages_evicted += pool->pages_evicted;
  }
  state_->close_pool();
}

void Session::release_buffers() {
  close_pool();
  if (state_) state_ = std::make_unique<DeviceState>(state_->queue.device);
}

void Session::shrink_after(const cl::Error& failure) {
  close_pool();
  if (state_) state_->queue.device->retire();
  state_.reset();
  if (!is_out_of_memory(failure) || limits_.device_bytes == RenderLimits::kMinDeviceBytes) {
    throw SystemFailure(
        "{} failed in {} with OpenCL error {}: it {}. Try again, or choose another with --device",
        device_.name, failure.what(), failure.err(),
        is_out_of_memory(failure) ? "has no memory to spare, or was lost"
                                  : "may have been lost or reset");
  }
  limits_.device_bytes = std::max(plan_.device_bytes() / 2, RenderLimits::kMinDeviceBytes);
  plan_ = DevicePlan(device_, limits_, settings_, file_->header().page_count, lighting_.bytes());
  reporter_.warn(fmt::format("{} ran out of memory; going on with {}", device_.name,
                             format_bytes(*limits_.device_bytes)));
}

void Session::on_device(const Variant& variant,
                        const std::function<void(const cl::Program&)>& work) {
  while (true) {
    try {
      Variant mapped = variant;
      mapped.has_surface = settings_.draws_surface_of(file_->header());
      mapped.is_paged = plan_.pool.is_paged;
      const cl::Program program = program_for(mapped);
      state_->open_pool(plan_, program, *file_);
      return work(program);
    } catch (const cl::Error& failure) {
      shrink_after(failure);
    } catch (...) {
      close_pool();
      throw;
    }
  }
}

void Session::prepare() {
  on_device(variant(),
            [&](const cl::Program& program) { state_->open_frames(plan_, program, lighting_); });
}

void Session::render(const RegionSource& next_region, const TileSink& sink, std::stop_token stop) {
  // Depth alone takes the ray through the pixel's centre, and no samples.
  const u32 rays_per_pixel = settings_.shading == Shading::kNone ? 1 : settings_.samples;
  TileScheduler scheduler(file_->header(), settings_, next_region);
  const auto deliver = [&](TilePixels tile) {
    tile.is_last = scheduler.finish(tile);
    if (tile.is_last) totals_.rays += u64{tile.region_size.x} * tile.region_size.y * rays_per_pixel;
    sink(tile);
  };
  Interruption interruption(std::move(stop));
  on_device(variant(), [&](const cl::Program& program) {
    scheduler.restart();
    state_->open_frames(plan_, program, lighting_)
        .run([&] { return scheduler.next(plan_.frames.tile_size); }, deliver, reporter_,
             interruption, loop_stats_);
  });
  if (interruption.has_cause()) state_->close_frames();
  interruption.throw_cause();
}

void Session::render(std::span<const Camera> cameras, const TileSink& sink, std::stop_token stop) {
  size_t count = 0;
  render(
      [&]() -> std::optional<FrameRegion> {
        if (count == cameras.size()) return std::nullopt;
        ++count;
        return FrameRegion{count - 1, cameras[count - 1]};
      },
      sink, std::move(stop));
}

std::vector<RayAnswer> Session::trace(std::span<const RayQuery> rays, std::stop_token stop) {
  std::vector<RayAnswer> answers(rays.size());
  if (rays.empty()) return answers;
  Interruption interruption(std::move(stop));
  on_device({.answers_queries = true}, [&](const cl::Program& program) {
    state_->open_queries(plan_, program, rays.size()).run(rays, answers, interruption, loop_stats_);
  });
  interruption.throw_cause();
  totals_.rays += rays.size();
  return answers;
}

RenderStats Session::stats() const {
  RenderStats stats = totals_;
  stats.is_paged = plan_.pool.is_paged;
  stats.chunks = plan_.pool.chunk_count();
  stats.pool_bytes = plan_.pool.pool_bytes();
  stats.launches = loop_stats_.launches;
  stats.kernel_seconds = loop_stats_.kernel_seconds;
  stats.longest_launch_seconds = loop_stats_.longest_launch_seconds;
  if (!state_) return stats;
  stats.device_bytes = state_->device_bytes();
  if (const std::optional<Pool>& pool = state_->pool()) {
    stats.pages_loaded += pool->pages_loaded;
    stats.pages_evicted += pool->pages_evicted;
  }
  return stats;
}

}  // namespace octavo
