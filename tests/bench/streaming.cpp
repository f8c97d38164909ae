#include <fcntl.h>
#include <unistd.h>
#include <xxhash.h>

#include "tests/bench/bench.h"

namespace octavo::bench {
namespace {

using Mapping = RenderLimits::Mapping;

struct Flight {
  std::vector<double> travel;  // of the eye and the target, from the first frame to the last
  size_t frames = 300;
  std::vector<std::string> cases = {"first-frame", "fly-through", "mapping", "page-in"};
};

class StreamingBench {
 public:
  StreamingBench(const Arguments& arguments, const Flight& flight)
      : arguments_(arguments),
        device_(choose_device(list_devices(), arguments.device)),
        handle_(open_or_build(arguments.build)),
        file_(File(dup(handle_.descriptor()), handle_.name())),
        camera_(arguments.rig(file_).single()) {
    glm::dvec3 travel = camera_.target - camera_.eye;
    if (!flight.travel.empty()) travel = {flight.travel[0], flight.travel[1], flight.travel[2]};
    for (size_t frame = 0; frame < flight.frames; ++frame) {
      Camera& camera = path_.emplace_back(camera_);
      camera.eye += travel * (static_cast<double>(frame) / static_cast<double>(flight.frames));
      camera.target += camera.eye - camera_.eye;
    }
  }

  [[nodiscard]] Json describe() const {
    return {{"device", device_.name},
            {"voxels", file_.header().voxel_count},
            {"address_space_bytes", file_.header().address_space_bytes()},
            {"file_bytes", file_.header().file_bytes()}};
  }

  // With the user's limits, from a file that is not in the system's cache.
  Json first_frame() {
    fsync(handle_.descriptor());
    posix_fadvise(handle_.descriptor(), 0, 0, POSIX_FADV_DONTNEED);
    RenderLimits limits = arguments_.limits;
    limits.host_bytes = arguments_.build.memory_bytes;
    const u64 read_before = file_.bytes_read();
    const Stopwatch stopwatch;
    Session session(file_, device_, arguments_.image, limits, silent_);
    const u64 hash = hash_frames(session, {&camera_, 1});
    Json result = counts(session);
    result["seconds"] = stopwatch.seconds() - session.stats().device_seconds;
    result["share_of_file_read"] = static_cast<double>(file_.bytes_read() - read_before) /
                                   static_cast<double>(file_.header().file_bytes());
    result["image_hash"] = hash;
    return result;
  }

  // The whole file on the device, against a pool of a sixteenth of it that starts empty.
  Json fly_through() {
    const auto fly = [&](const RenderLimits& limits) {
      Session session(file_, device_, arguments_.image, limits, silent_);
      const Stopwatch stopwatch;
      session.render(path_, [](const TilePixels&) {});
      Json result = {
          {"frames_per_second", static_cast<double>(path_.size()) / stopwatch.seconds()}};
      result.update(counts(session));
      result["image_hash"] = hash_frames(session, path_);
      return result;
    };
    Json result = {{"resident", fly(limits_for(Mapping::kResident))}};
    RenderLimits limits = limits_for(Mapping::kPaged);
    limits.most_pool_pages = std::max<u64>(file_.header().page_count / 16, 1);
    result["streamed"] = fly(limits);
    result["share_of_resident_rate"] = result["streamed"]["frames_per_second"].get<double>() /
                                       result["resident"]["frames_per_second"].get<double>();
    result["images_agree"] = result["streamed"]["image_hash"] == result["resident"]["image_hash"];
    return result;
  }

  // The device time of one frame whose pages are all present.
  Json mapping() {
    Json result;
    for (const auto& [name, mapping] :
         {std::pair("resident", Mapping::kResident), std::pair("paged", Mapping::kPaged)}) {
      Session session(file_, device_, arguments_.image, limits_for(mapping), silent_);
      result[name] = {{"image_hash", hash_frames(session, {&camera_, 1})},
                      {"chunks", session.stats().chunks}};
      for (int warm_up = 0; warm_up < 16; ++warm_up) hash_frames(session, {&camera_, 1});
      result[name]["milliseconds"] = median_of(arguments_.runs, [&] {
        const double before = session.stats().kernel_seconds;
        session.render({&camera_, 1}, [](const TilePixels&) {});
        return 1000 * (session.stats().kernel_seconds - before);
      });
    }
    result["paged_over_resident"] = result["paged"]["milliseconds"].get<double>() /
                                    result["resident"]["milliseconds"].get<double>();
    return result;
  }

  // One frame at full detail into an empty pool. An earlier run leaves its pages in the system's
  // cache.
  Json page_in() {
    ImageSettings settings = arguments_.image;
    settings.lod_pixels = 0;
    Json result;
    for (int pass = 0; pass < 2; ++pass) {
      Session session(file_, device_, settings, limits_for(Mapping::kPaged), silent_);
      const Stopwatch stopwatch;
      session.render({&camera_, 1}, [](const TilePixels&) {});
      const double seconds = stopwatch.seconds();
      result = counts(session);
      result["seconds"] = seconds;
      result["gigabytes_per_second"] =
          static_cast<double>(session.stats().pages_loaded) * PAGE_BYTES / 1e9 / seconds;
    }
    return result;
  }

 private:
  [[nodiscard]] RenderLimits limits_for(Mapping mapping) const {
    RenderLimits limits;
    limits.chunk_bytes = arguments_.limits.chunk_bytes;
    limits.mapping = mapping;
    return limits;
  }

  static Json counts(const Session& session) {
    const RenderStats stats = session.stats();
    return {{"pool_bytes", stats.pool_bytes},
            {"chunks", stats.chunks},
            {"pages_loaded", stats.pages_loaded},
            {"pages_evicted", stats.pages_evicted},
            {"launches", stats.launches},
            {"kernel_seconds", stats.kernel_seconds},
            {"longest_launch_seconds", stats.longest_launch_seconds}};
  }

  // A sum over the pixels, so that neither the tiling nor the order matters.
  static u64 hash_frames(Session& session, std::span<const Camera> cameras) {
    u64 hash = 0;
    session.render(cameras, [&](const TilePixels& tile) {
      for (u32 y = 0; y < tile.size.y; ++y) {
        for (u32 x = 0; x < tile.size.x; ++x) {
          const auto run = tile.row(kColorPlane, y).subspan(x, 1);
          hash += XXH3_64bits_withSeed(
              run.data(), run.size_bytes(),
              tile.region << 32 | (tile.corner.y + y) << 16 | (tile.corner.x + x));
        }
      }
    });
    return hash;
  }

  const Arguments& arguments_;
  DeviceInfo device_;
  File handle_;
  OctreeFile file_;
  Camera camera_;
  std::vector<Camera> path_;
  Reporter silent_;
};

Json run(const Arguments& arguments, const Flight& flight) {
  StreamingBench bench(arguments, flight);
  Json result = bench.describe();
  for (const std::string& name : flight.cases) {
    if (name == "first-frame") result[name] = bench.first_frame();
    if (name == "fly-through") result[name] = bench.fly_through();
    if (name == "mapping") result[name] = bench.mapping();
    if (name == "page-in") result[name] = bench.page_in();
  }
  return result;
}

}  // namespace

void add_streaming_command(CLI::App& app) {
  const auto arguments = std::make_shared<Arguments>();
  const auto flight = std::make_shared<Flight>();
  arguments->image.size = {1920, 1080};
  CLI::App* command =
      add_command(app, "streaming", "Frames from a file that is not all on the device", arguments,
                  [arguments, flight] { return run(*arguments, *flight); });
  add_drawing_settings(*command, *arguments);
  command->add_option("--cases", flight->cases, "What to measure (default: all)")
      ->delimiter(',')
      ->check(CLI::IsMember(flight->cases));
  command->add_option("--frames", flight->frames, "Of the fly-through (default 300)")
      ->check(CLI::Range(1, 100000));
  command
      ->add_option("--travel", flight->travel,
                   "X,Y,Z that it moves by (default: from the eye to the target)")
      ->delimiter(',')
      ->expected(3);
}

}  // namespace octavo::bench
