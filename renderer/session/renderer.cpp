#include "renderer/session/renderer.h"

#include "octree/base/io/machine.h"
#include "renderer/session/driver_check.h"
#include "renderer/session/session.h"
#include "renderer/session/tile_scheduler.h"

namespace octavo {
namespace {

const ImageSettings& checked(const ImageSettings& settings) {
  settings.check();
  return settings;
}

}  // namespace

Renderer::Renderer(const OctreeFile& file, DeviceInfo device, const ImageSettings& settings,
                   const RenderLimits& limits, Reporter& reporter)
    : file_(file),
      device_(std::move(device)),
      settings_(checked(settings)),
      limits_(limits),
      reporter_(reporter),
      lighting_(file, settings, limits.host_bytes.value_or(usable_memory_bytes() / 2)),
      plan_(device_, limits, settings, file.header().page_count, lighting_.bytes()) {
  with_session([](Session&) {});
}

Renderer::~Renderer() = default;

void Renderer::close_session() {
  closed_ = stats();
  session_.reset();
}

void Renderer::with_session(const std::function<void(Session&)>& work) {
  const auto check = [this](const Context& context, const cl::Program& program) {
    check_driver(device_, context, program, settings_, plan_.is_paged);
  };
  while (true) {
    try {
      if (!session_)
        session_ = std::make_unique<Session>(device_, plan_, settings_, lighting_, file_, check);
      return work(*session_);
    } catch (const cl::Error& failure) {
      close_session();
      if (!is_out_of_memory(failure) || limits_.device_bytes == RenderLimits::kMinDeviceBytes) {
        throw Error(
            "{} failed in {} with OpenCL error {}: it {}. Try again, or choose another with "
            "--device",
            device_.name, failure.what(), failure.err(),
            is_out_of_memory(failure) ? "has no memory to spare, or was lost"
                                      : "may have been lost or reset");
      }
      limits_.device_bytes = std::max(plan_.device_bytes() / 2, RenderLimits::kMinDeviceBytes);
      plan_ = DevicePlan(device_, limits_, settings_, file_.header().page_count, lighting_.bytes());
      reporter_.warn(fmt::format("{} ran out of memory; going on with {}", device_.name,
                                 format_bytes(*limits_.device_bytes)));
    } catch (...) {
      close_session();
      throw;
    }
  }
}

void Renderer::render(const RegionSource& next_region, const Sink& sink) {
  TileScheduler scheduler(file_.header(), settings_, next_region);
  // Depth alone takes the ray through the pixel's centre, and no samples.
  const u32 rays_per_pixel = settings_.shading == Shading::kNone ? 1 : settings_.samples;
  const auto deliver = [&](TilePixels tile) {
    tile.is_last = scheduler.finish(tile);
    if (tile.is_last) closed_.rays += u64{tile.region_size.x} * tile.region_size.y * rays_per_pixel;
    sink(tile);
  };
  with_session([&](Session& session) {
    scheduler.restart();
    session.loop.run([&] { return scheduler.next(plan_.tile_size); }, deliver, reporter_,
                     session.stats);
  });
}

void Renderer::render(std::span<const Camera> cameras, const Sink& sink) {
  size_t count = 0;
  render(
      [&]() -> std::optional<FrameRegion> {
        if (count == cameras.size()) return std::nullopt;
        ++count;
        return FrameRegion{count - 1, cameras[count - 1]};
      },
      sink);
}

std::vector<RayAnswer> Renderer::trace(std::span<const RayQuery> rays) {
  std::vector<RayAnswer> answers(rays.size());
  if (rays.empty()) return answers;
  with_session([&](Session& session) {
    if (plan_.is_paged) throw Error("tracing single rays needs the whole file on the device");
    session.trace(rays, answers);
    closed_.rays += rays.size();
  });
  return answers;
}

RenderStats Renderer::stats() const {
  RenderStats stats = closed_;
  stats.is_paged = plan_.is_paged;
  stats.chunks = plan_.chunk_count();
  stats.pool_bytes = plan_.pool_bytes();
  stats.device_bytes = plan_.device_bytes();
  if (!session_) return stats;
  stats.pages_loaded += session_->pool.pages_loaded;
  stats.pages_evicted += session_->pool.pages_evicted;
  stats.launches += session_->stats.launches;
  stats.kernel_seconds += session_->stats.kernel_seconds;
  stats.longest_launch_seconds =
      std::max(stats.longest_launch_seconds, session_->stats.longest_launch_seconds);
  stats.device_seconds += session_->device_seconds;
  return stats;
}

}  // namespace octavo
