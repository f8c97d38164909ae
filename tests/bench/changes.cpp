#include <thread>

#include "renderer/session/film.h"
#include "tests/bench/bench.h"

namespace octavo::bench {
namespace {

double milliseconds(const std::function<void()>& work) {
  const Stopwatch stopwatch;
  work();
  return std::round(stopwatch.seconds() * 1e5) / 100;
}

// What a change adds to the frame after it, against a second frame with the same settings.
class ChangeTimer {
 public:
  ChangeTimer(Session& session, int runs) : session_(session), runs_(runs) {}

  // `change` goes from one state to the other, and returns the camera. The first time may need
  // larger buffers.
  Json time(const std::function<Camera(bool)>& change) {
    const auto cost = [&](bool is_changed) {
      Camera camera;
      const double with_change = milliseconds([&] { draw(camera = change(is_changed)); });
      return with_change - milliseconds([&] { draw(camera); });
    };
    Json result = {{"first_ms", cost(true)}};
    const u64 pages = session_.stats().pages_loaded;
    result["ms"] = median_of(runs_, [&] {
      cost(false);
      return cost(true);
    });
    result["pages_loaded"] = session_.stats().pages_loaded - pages;
    draw(change(false));
    return result;
  }

  void draw(const Camera& camera) {
    session_.render({&camera, 1}, [](const TilePixels&) {});
  }

 private:
  Session& session_;
  int runs_;
};

// From the request to stop a frame that would take minutes, to its exception.
double time_cancelling(Session& session, ImageSettings settings, const Camera& camera) {
  settings.samples = kMaxSamples;
  session.configure(settings);
  const std::stop_source stop;
  Stopwatch since_request;
  const std::jthread requester([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    since_request = {};
    stop.request_stop();
  });
  try {
    session.render(
        {&camera, 1}, [](const TilePixels&) {}, stop.get_token());
  } catch (const Cancellation&) {
    return 1000 * since_request.seconds();
  }
  throw Error("the frame ended before it could be cancelled: use a larger --size");
}

Json run(const Arguments& arguments) {
  const DeviceInfo device = choose_device(list_devices(), arguments.device);
  const OctreeFile file(open_or_build(arguments.build));
  const Camera camera = arguments.rig(file).single();
  const ImageSettings& usual = arguments.image;
  Reporter silent;
  Session session(file, device, usual, arguments.limits, silent);
  ChangeTimer timer(session, arguments.runs);
  timer.draw(camera);
  Json result = {{"device", device.name},
                 {"mapping", session.stats().is_paged ? "paged" : "resident"},
                 {"frame_ms", median_of(arguments.runs, [&] {
                    return milliseconds([&] { timer.draw(camera); });
                  })}};

  result["camera"] = timer.time([&](bool is_changed) {
    Camera moved = camera;
    if (is_changed) moved.eye += (camera.target - camera.eye) / 100.0;
    return moved;
  });
  const std::vector<std::pair<const char*, std::function<void(ImageSettings&)>>> changes = {
      {"light", [](ImageSettings& settings) { settings.lighting.sun = glm::dvec3(-1, 2, 2); }},
      {"exposure", [](ImageSettings& settings) { settings.exposure_stops = 1; }},
      {"size", [](ImageSettings& settings) { settings.size = settings.size * 3U / 2U; }},
      {"samples", [](ImageSettings& settings) { settings.samples *= 2; }},
      {"outputs",
       [](ImageSettings& settings) { settings.has_depth = settings.has_gbuffer = true; }}};
  for (const auto& change : changes) {
    result[change.first] = timer.time([&](bool is_changed) {
      ImageSettings settings = usual;
      if (is_changed) change.second(settings);
      session.configure(settings);
      return camera;
    });
  }

  Film film;
  result["pass_of_4_ms"] = median_of(arguments.runs, [&] {
    return milliseconds([&] { film.refine(session, usual, camera, 4); });
  });
  result["cancelling_ms"] = time_cancelling(session, usual, camera);
  session.configure(usual);

  BuildRequest request;
  request.inputs = {std::string("builtin:terrain")};
  request.options.resolution = kDefaultResolution;
  const OctreeFile small(open_or_build(request));
  const Camera on_small = Rig({}, small, {}, usual.size).single();
  result["another_file"] = timer.time([&](bool is_changed) {
    session.open(is_changed ? small : file);
    return is_changed ? on_small : camera;
  });
  return result;
}

}  // namespace

void add_changes_command(CLI::App& app) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App* command = add_command(app, "changes", "What a change of settings or of the file costs",
                                  arguments, [arguments] { return run(*arguments); });
  add_drawing_settings(*command, *arguments);
}

}  // namespace octavo::bench
