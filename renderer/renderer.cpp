#include "renderer/renderer.h"

#include "octree/io/machine.h"
#include "renderer/frame_loop.h"
#include "renderer/shot_cutter.h"

namespace octavo {
namespace {

constexpr u32 kQueryGroupsPerUnit = 16;

const ImageSettings& checked(const ImageSettings& settings) {
  if (std::min(settings.size.x, settings.size.y) < 1 ||
      std::max(settings.size.x, settings.size.y) > kMaxImageSide) {
    throw Error("an image has 1 to {} pixels a side", kMaxImageSide);
  }
  if (settings.samples < 1 || settings.samples > ImageSettings::kMaxSamples) {
    throw Error("a pixel has 1 to {} samples", ImageSettings::kMaxSamples);
  }
  if (settings.shading == Shading::kNone && (!settings.has_depth || settings.has_surfaces)) {
    throw Error("an image without shading has depth, and nothing else");
  }
  if (settings.lighting.bounces < 1 || settings.lighting.bounces > Lighting::kMaxBounces) {
    throw Error("a path has 1 to {} bounces", Lighting::kMaxBounces);
  }
  return settings;
}

bool is_out_of_memory(const cl::Error& failure) {
  return failure.err() == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
         failure.err() == CL_OUT_OF_RESOURCES || failure.err() == CL_OUT_OF_HOST_MEMORY ||
         failure.err() == CL_INVALID_BUFFER_SIZE ||
         failure.err() == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
}

}  // namespace

// All that lives in one OpenCL context. A failed allocation may ruin that, so it is replaced whole.
struct Renderer::Session {
  explicit Session(const Renderer& owner)
      : context(owner.device_),
        program(
            context.build_program({owner.plan_.is_paged, static_cast<u32>(owner.settings_.shading),
                                   owner.settings_.lod_pixels > 0, owner.look_.has_lights(),
                                   owner.settings_.has_distortion})),
        device_seconds(since_start.seconds()),
        residency(context, owner.plan_, program, owner.file_),
        loop(context, owner.plan_, program, owner.look_, residency) {}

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
      look_(file, settings, limits.host_bytes.value_or(usable_memory_bytes() / 2)),
      plan_(device_, limits, settings, file.header().page_count, look_.bytes()) {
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
      if (!session_) session_ = std::make_unique<Session>(*this);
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
      plan_ = DevicePlan(device_, limits_, settings_, file_.header().page_count, look_.bytes());
      reporter_.warn(fmt::format("{} ran out of memory; going on with {}", device_.name,
                                 format_bytes(*limits_.device_bytes)));
    } catch (...) {
      close_session();
      throw;
    }
  }
}

void Renderer::render(const ShotSource& next_shot, const Sink& sink) {
  ShotCutter cutter(file_.header(), settings_, next_shot);
  const auto deliver = [&](TilePixels tile) {
    tile.is_last = cutter.finish(tile);
    if (tile.is_last) closed_.rays += u64{tile.shot_size.x} * tile.shot_size.y * settings_.samples;
    sink(tile);
  };
  with_session([&](Session& session) {
    cutter.restart();
    session.loop.run([&] { return cutter.next(plan_.tile_size); }, deliver, reporter_,
                     session.stats);
  });
}

void Renderer::render(std::span<const Camera> cameras, const Sink& sink) {
  size_t count = 0;
  render(
      [&]() -> std::optional<Shot> {
        if (count == cameras.size()) return std::nullopt;
        ++count;
        return Shot{count - 1, cameras[count - 1]};
      },
      sink);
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
