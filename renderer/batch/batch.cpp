#include "renderer/batch/batch.h"

#include <xxhash.h>

#include <atomic>
#include <future>
#include <map>

#include "octree/base/io/machine.h"
#include "renderer/batch/folder.h"
#include "renderer/batch/frame_writer.h"

namespace octavo {
namespace {

std::string digest(std::span<const u8> bytes) {
  return fmt::format("{:016x}", XXH3_64bits(bytes.data(), bytes.size()));
}

// It also makes sure that every camera has an image, before anything is written.
Json settings_of(const OctreeFile& file, const Dataset& dataset, const BatchRequest& request,
                 u64 memory_bytes) {
  const ImageSettings& settings = request.settings;
  LightCache lights;
  const LightingData lighting(file, settings, memory_bytes, lights);
  std::string cameras;
  for (size_t frame = 0; frame < dataset.frame_count(); ++frame) {
    const Camera camera = dataset.camera(frame);
    try {
      describe_frame(file.header(), camera, settings);
    } catch (const Error& cause) {
      throw Error("the camera of {}: {}", dataset.name(frame), cause.what());
    }
    const std::string own =
        fmt::format("{}{}{}{}{:d}", cameras, dataset.name(frame),
                    digest(object_bytes(std::array{camera.eye, camera.target, camera.up})),
                    digest(object_bytes(camera.lens_for({}))), camera.ortho_height.has_value());
    cameras = digest(bytes_of(std::span(own)));
  }
  Json formats = Json::array();
  for (const AovFile& output : dataset.outputs)
    formats.push_back({Dataset::pattern_of(output), output.has_alpha, output.depth_scale});
  Json all = request.pixel_settings;
  all.update(
      {{"scene", digest(object_bytes(file.header()))},
       {"cameras", cameras},
       {"size", {settings.size.x, settings.size.y}},
       {"environment",
        lighting.environment ? digest(bytes_of(std::span(lighting.environment->words))) : ""},
       {"outputs", formats},
       {"version of Octavo", OCTAVO_VERSION}});
  return all;
}

std::vector<Description> descriptions_of(const OctreeFile& file, const Dataset& dataset,
                                         const BatchRequest& request) {
  std::vector all = {nerfstudio_layout(dataset)};
  const auto add = [&](const std::vector<Description>& more) {
    all.insert(all.end(), more.begin(), more.end());
  };
  if (request.layouts.contains(Layout::kBlender)) add(blender_layout(dataset));
  if (request.layouts.contains(Layout::kColmap)) add(colmap_layout(dataset, file));
  return all;
}

// Lets all threads share a reporter. It hears of frames, not of the sessions' samples.
class SharedReporter : public Reporter {
 public:
  explicit SharedReporter(Reporter& reporter) : reporter_(reporter) {}

  void warn(std::string_view message) override {
    const std::scoped_lock lock(mutex_);
    reporter_.warn(message);
  }
  void count_frame() {
    const std::scoped_lock lock(mutex_);
    reporter_.advance(1);
  }

 private:
  Reporter& reporter_;
  std::mutex mutex_;
};

// The frames that are missing, which devices take as they become free.
class Drawing {
 public:
  Drawing(const Dataset& dataset, const BatchFolder& folder, std::vector<u32> frames,
          FrameWriter& writer, std::stop_token stop)
      : dataset_(dataset),
        folder_(folder),
        frames_(std::move(frames)),
        writer_(writer),
        stop_(std::move(stop)) {}

  void draw_whole(Session& session) {
    std::map<size_t, std::shared_ptr<Image>> unfinished;
    session.render([this] { return next_region(); },
                   [&](const TilePixels& tile) {
                     std::shared_ptr<Image>& image = unfinished[tile.region];
                     if (!image) image = writer_.take_image();
                     image->paste(tile);
                     if (tile.is_last)
                       writer_.write(std::move(unfinished.extract(tile.region).mapped()),
                                     folder_.paths_of(tile.region));
                   },
                   stop_);
  }

  void draw_in_strips(Session& session, const FrameMemory& memory) {
    while (const std::optional<FrameRegion> region = next_region()) {
      auto files = std::make_shared<FrameFiles>(dataset_.outputs, folder_.paths_of(region->id),
                                                dataset_.lens(region->id).size);
      files->draw(session, region->camera, memory, stop_);
      writer_.commit(std::move(files));
    }
  }

  void stop() { taken_ = frames_.size(); }

 private:
  std::optional<FrameRegion> next_region() {
    const size_t index = taken_++;
    if (index >= frames_.size()) return std::nullopt;
    return FrameRegion{frames_[index], dataset_.camera(frames_[index])};
  }

  const Dataset& dataset_;
  const BatchFolder& folder_;
  std::vector<u32> frames_;
  FrameWriter& writer_;
  std::stop_token stop_;
  std::atomic<size_t> taken_ = 0;
};

// The cameras, and the list of the frames that are missing.
u64 list_bytes(const Dataset& dataset) {
  return dataset.memory_bytes() + dataset.frame_count() * sizeof(u32);
}

// Calls work(index) on a thread for each, and throws the first failure once all have ended.
void on_each(size_t count, const std::function<void(size_t)>& work) {
  std::vector<std::future<void>> threads;
  while (threads.size() < count)
    threads.push_back(std::async(std::launch::async, work, threads.size()));
  for (std::future<void>& thread : threads) thread.get();
}

}  // namespace

u64 least_batch_cap(const Dataset& dataset, const ImageSettings& settings, size_t device_count) {
  return list_bytes(dataset) + device_count * FrameMemory::least_cap(settings, dataset.outputs);
}

BatchResult run_batch(const OctreeFile& file, const Dataset& dataset, BatchRequest request,
                      Reporter& reporter) {
  ImageSettings& settings = request.settings;
  dataset.prepare(settings);
  const size_t device_count = request.devices.size();
  const u64 whole_cap = request.limits.host_bytes.value_or(usable_memory_bytes() / 2);
  FrameMemory::expect_cap(settings, whole_cap, least_batch_cap(dataset, settings, device_count));
  const u64 cap = whole_cap - list_bytes(dataset);
  const FrameMemory memory(settings, dataset.outputs, cap / device_count);
  const FrameWriter::Plan plan(settings, memory, cap - (device_count - 1) * memory.renderer_bytes);
  const BatchFolder folder(
      request.directory, dataset,
      {settings_of(file, dataset, request, cap), descriptions_of(file, dataset, request),
       request.inputs, request.other_output, request.overwrites});

  BatchResult result;
  std::vector<u32> missing;
  missing.reserve(dataset.frame_count());
  for (u32 frame = request.shard.index; frame < dataset.frame_count();
       frame += request.shard.count) {
    if (folder.has_frame(frame)) {
      ++result.frames_kept;
    } else {
      missing.push_back(frame);
    }
  }
  result.frames_drawn = missing.size();
  if (missing.empty()) return result;

  request.limits.host_bytes =
      plan.encoders > 0 ? (cap - plan.bytes) / device_count : cap / device_count - plan.bytes;
  request.limits.expected_frames = divide_up(missing.size(), device_count);
  SharedReporter shared(reporter);
  std::vector<std::unique_ptr<Session>> sessions(device_count);
  on_each(device_count, [&](size_t index) {
    sessions[index] =
        std::make_unique<Session>(file, request.devices[index], settings, request.limits, shared);
  });

  const Stopwatch stopwatch;
  reporter.begin_phase("rendering", missing.size(), "frames");
  FrameWriter writer(plan, dataset.outputs, [&] { shared.count_frame(); });
  Drawing drawing(dataset, folder, std::move(missing), writer, request.stop);
  result.stats.resize(device_count);
  on_each(device_count, [&](size_t index) {
    Session& session = *sessions[index];
    try {
      plan.encoders > 0 ? drawing.draw_whole(session) : drawing.draw_in_strips(session, memory);
    } catch (...) {
      drawing.stop();
      throw;
    }
    result.stats[index] = session.stats();
  });
  writer.finish();
  result.seconds = stopwatch.seconds();
  return result;
}

}  // namespace octavo
