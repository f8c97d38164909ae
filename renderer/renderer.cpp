#include "renderer/renderer.h"

#include <map>

#include "renderer/frame_loop.h"

namespace octavo {
namespace {

constexpr u32 kQueryGroupsPerUnit = 18;

const ImageSettings& checked(const ImageSettings& settings) {
  if (std::min(settings.size.x, settings.size.y) < 1 ||
      std::max(settings.size.x, settings.size.y) > ImageSettings::kMaxSide) {
    throw Error("an image has 1 to {} pixels a side", ImageSettings::kMaxSide);
  }
  if (settings.samples < 1 || settings.samples > ImageSettings::kMaxSamples) {
    throw Error("a pixel has 1 to {} samples", ImageSettings::kMaxSamples);
  }
  if (settings.shading == Shading::kNone && !settings.has_depth) {
    throw Error("an image needs shading or depth");
  }
  return settings;
}

bool is_out_of_memory(const cl::Error& failure) {
  return failure.err() == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
         failure.err() == CL_OUT_OF_RESOURCES || failure.err() == CL_OUT_OF_HOST_MEMORY ||
         failure.err() == CL_INVALID_BUFFER_SIZE ||
         failure.err() == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
}

Tile tile_of_frame(Tile tile, glm::uvec2 corner, glm::uvec2 size) {
  tile.corner[0] = corner.x;
  tile.corner[1] = corner.y;
  tile.size[0] = size.x;
  tile.size[1] = size.y;
  return tile;
}

}  // namespace

// All that lives in one OpenCL context. A failed allocation may ruin that, so it is replaced whole.
struct Renderer::Session {
  Session(const DeviceInfo& device, const DevicePlan& plan, const OctreeFile& file)
      : context(device),
        program(context.build_program(plan.variant())),
        device_seconds(since_start.seconds()),
        residency(context, plan, program, file),
        loop(context, plan, program, residency) {}

  Stopwatch since_start;
  Context context;
  cl::Program program;
  double device_seconds;
  Residency residency;
  FrameLoop loop;
  LoopStats stats;
};

Renderer::Renderer(const OctreeFile& file, DeviceInfo device, const ImageSettings& settings,
                   const RenderLimits& limits, Reporter& reporter)
    : file_(file),
      device_(std::move(device)),
      settings_(checked(settings)),
      limits_(limits),
      reporter_(reporter),
      plan_(device_, limits, settings, file.header().page_count) {
  with_session([](Session&) {});
}

Renderer::~Renderer() = default;

void Renderer::close_session() {
  closed_ = stats();
  session_.reset();
}

void Renderer::with_session(const std::function<void(Session&)>& work) {
  while (true) {
    try {
      if (!session_) session_ = std::make_unique<Session>(device_, plan_, file_);
      return work(*session_);
    } catch (const cl::Error& failure) {
      close_session();
      const u64 half = plan_.device_bytes() / 2;
      if (!is_out_of_memory(failure) || half < RenderLimits::kMinDeviceBytes / 2 ||
          limits_.device_bytes == RenderLimits::kMinDeviceBytes) {
        throw Error("{} failed in {} with OpenCL error {}{}", device_.name, failure.what(),
                    failure.err(),
                    is_out_of_memory(failure) ? ": it has no memory to spare, or was lost" : "");
      }
      limits_.device_bytes = std::max(half, RenderLimits::kMinDeviceBytes);
      plan_ = DevicePlan(device_, limits_, settings_, file_.header().page_count);
      reporter_.warn(fmt::format("{} ran out of memory; going on with {}", device_.name,
                                 format_bytes(*limits_.device_bytes)));
    } catch (...) {
      close_session();
      throw;
    }
  }
}

void Renderer::render(std::span<const Camera> cameras,
                      const std::function<void(const TilePixels&)>& sink) {
  std::vector<bool> is_frame_done(cameras.size());
  with_session([&](Session& session) {
    reporter_.begin_phase("rendering", cameras.size() * settings_.pixel_count(), "pixels");
    std::map<size_t, u64> pixels_done;
    size_t frame = 0;
    glm::uvec2 corner(0);
    const auto next_tile = [&]() -> std::optional<FrameTile> {
      while (frame < cameras.size() && is_frame_done[frame]) ++frame;
      if (frame == cameras.size()) return std::nullopt;
      const FrameTile next{
          frame, tile_of_frame(describe_frame(file_.header(), cameras[frame], settings_), corner,
                               glm::min(plan_.tile_size, settings_.size - corner))};
      corner.x += plan_.tile_size.x;
      if (corner.x >= settings_.size.x) corner = {0, corner.y + plan_.tile_size.y};
      if (corner.y >= settings_.size.y) {
        corner.y = 0;
        ++frame;
      }
      return next;
    };
    const auto deliver = [&](const TilePixels& tile) {
      sink(tile);
      if ((pixels_done[tile.frame] += u64{tile.size.x} * tile.size.y) < settings_.pixel_count())
        return;
      pixels_done.erase(tile.frame);
      is_frame_done[tile.frame] = true;
      closed_.rays += settings_.pixel_count() * settings_.samples;
    };
    session.loop.run(next_tile, deliver, reporter_, session.stats);
  });
}

std::vector<RayAnswer> Renderer::trace(std::span<const RayQuery> rays) {
  std::vector<RayAnswer> answers(rays.size());
  if (rays.empty()) return answers;
  with_session([&](Session& session) {
    if (plan_.is_paged) throw Error("tracing single rays needs the whole file on the device");
    const Context& context = session.context;
    const size_t batch =
        std::min({u64{rays.size()}, device_.max_allocation_bytes / sizeof(RayQuery),
                  u64{plan_.first_launch_blocks} * BLOCK_PIXELS * 4});
    const cl::Buffer query_buffer = context.allocate(batch * sizeof(RayQuery));
    const cl::Buffer answer_buffer = context.allocate(batch * sizeof(RayAnswer));
    cl::Kernel kernel(session.program, "answer_queries");
    const u32 argument = session.residency.bind(kernel, true);
    kernel.setArg(argument, query_buffer);
    kernel.setArg(argument + 1, answer_buffer);
    for (size_t first = 0; first < rays.size(); first += batch) {
      const size_t count = std::min(batch, rays.size() - first);
      context.queue.enqueueWriteBuffer(query_buffer, CL_TRUE, 0, count * sizeof(RayQuery),
                                       &rays[first]);
      kernel.setArg(argument + 2, static_cast<u32>(count));
      const cl::Event event = context.launch_tasks(kernel, count, kQueryGroupsPerUnit);
      context.queue.enqueueReadBuffer(answer_buffer, CL_TRUE, 0, count * sizeof(RayAnswer),
                                      &answers[first]);
      session.stats.kernel_seconds += seconds_of(event);
    }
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
  stats.pages_loaded += session_->residency.pages_loaded;
  stats.pages_evicted += session_->residency.pages_evicted;
  stats.launches += session_->stats.launches;
  stats.kernel_seconds += session_->stats.kernel_seconds;
  stats.longest_launch_seconds =
      std::max(stats.longest_launch_seconds, session_->stats.longest_launch_seconds);
  stats.device_seconds += session_->device_seconds;
  return stats;
}

}  // namespace octavo
