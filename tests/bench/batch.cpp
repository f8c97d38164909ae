#include "renderer/batch/batch.h"

#include <sys/resource.h>

#include "octree/base/io/machine.h"
#include "renderer/batch/frame_writer.h"
#include "tests/bench/bench.h"

namespace octavo::bench {
namespace {

// The encoders alone take these many different frames in turn.
constexpr size_t kKeptFrames = 16;

struct Run {
  u32 frames = 1000;
  std::string directory = ".";
};

// Notes the peak resident size as the frames go by.
class MemoryWatch : public Reporter {
 public:
  void begin_phase(std::string_view /*name*/, u64 total, std::string_view /*unit*/) override {
    total_ = total;
  }
  void advance(u64 amount) override {
    if ((done_ += amount) * 5 < (peaks.size() + 1) * total_) return;
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    peaks.push_back(usage.ru_maxrss / 1024);
  }

  std::vector<long> peaks;

 private:
  u64 total_ = 0;
  u64 done_ = 0;
};

// A walk from the eye half way to the target.
std::vector<Camera> walk(const Camera& first, u32 count) {
  std::vector<Camera> cameras(count, first);
  for (u32 frame = 0; frame < count; ++frame)
    cameras[frame].eye += (first.target - first.eye) * (0.5 * frame / count);
  return cameras;
}

double writing_rate(const Run& run, const ImageSettings& settings, std::span<const AovFile> outputs,
                    std::span<const std::shared_ptr<Image>> images) {
  const TempDirectory folder(run.directory);
  const u64 cap = usable_memory_bytes() / 2;
  const Stopwatch stopwatch;
  FrameWriter writer({settings, FrameMemory(settings, outputs, cap), cap}, outputs, [] {});
  for (u32 frame = 0; frame < run.frames; ++frame)
    writer.write(images[frame * images.size() / run.frames],
                 {folder.path / fmt::format("{}.png", frame)});
  writer.finish();
  return run.frames / stopwatch.seconds();
}

Json measure(const Arguments& arguments, const Run& run) {
  if (arguments.image.pixel_count() > kMostWholePixels)
    throw Error("frames of this size have no separate stages");
  const OctreeFile file(open_or_build(arguments.build));
  const std::vector<Camera> cameras = walk(arguments.rig(file).single(), run.frames);
  const std::vector<AovFile> outputs = {{Aov::kColor, Format::kPng}};
  BatchRequest request;
  request.settings = arguments.image;
  request.limits = arguments.limits;
  request.devices = {choose_device(list_devices(), arguments.device)};
  Json result = {{"device", request.devices[0].name}, {"cores", usable_core_count()}};
  {
    const CameraList frames(cameras.size(), [&](size_t frame) { return cameras[frame]; });
    const TempDirectory folder(run.directory);
    request.directory = folder.path;
    MemoryWatch watch;
    result["images_per_second"] =
        run.frames /
        run_batch(file, Dataset(frames, outputs, request.settings.size), request, watch).seconds;
    result["peak_mib_by_fifth"] = watch.peaks;
    result["first_file_bytes"] = std::filesystem::file_size(folder.path / "images/frame_00000.png");
  }

  Reporter silent;
  request.limits.expected_frames = run.frames;
  Session session(file, request.devices[0], request.settings, request.limits, silent);
  const Stopwatch stopwatch;
  session.render(cameras, [](const TilePixels&) {});
  const double tracing = run.frames / stopwatch.seconds();
  result["device_milliseconds"] = 1000 * session.stats().kernel_seconds / run.frames;

  std::vector<std::shared_ptr<Image>> images(kKeptFrames);
  for (auto& image : images) image = std::make_shared<Image>();
  session.render(walk(cameras[0], kKeptFrames),
                 [&](const TilePixels& tile) { images[tile.region]->paste(tile); });
  const double writing = writing_rate(run, request.settings, outputs, images);
  result.update({{"tracing_alone", tracing},
                 {"writing_alone", writing},
                 {"share_of_slowest_stage",
                  result["images_per_second"].get<double>() / std::min(tracing, writing)}});
  return result;
}

}  // namespace

void add_batch_command(CLI::App& app) {
  const auto arguments = std::make_shared<Arguments>();
  const auto run = std::make_shared<Run>();
  arguments->image.size = {1920, 1080};
  CLI::App* command =
      add_command(app, "batch", "PNG files a second, and each stage alone", arguments,
                  [arguments, run] { return measure(*arguments, *run); });
  add_drawing_settings(*command, *arguments);
  command->add_option("--frames", run->frames, "Default 1000")->check(CLI::Range(1, 100000));
  command->add_option("--folder", run->directory,
                      "Where the files go, until they are removed (default: here)");
}

}  // namespace octavo::bench
