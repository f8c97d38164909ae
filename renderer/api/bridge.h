// What the parts of the public interface share.
#pragma once

#include <octavo/octavo.h>

#include "octree/base/reporter.h"
#include "octree/format/octree_file.h"
#include "scenes/settings/values.h"

namespace octavo::v1 {

struct Octree::State {
  explicit State(const Path& path) : file(path) {}

  OctreeFile file;
};

inline glm::dvec3 to_glm(const Vector& vector) { return {vector[0], vector[1], vector[2]}; }
inline Vector from_glm(const glm::dvec3& vector) { return {vector.x, vector.y, vector.z}; }

/// Throws the exception that is being handled, as one of the public types if it is the library's.
[[noreturn]] void throw_as_public();

/// The settings by name, under those of the struct's own members.
SettingValues values_of(const Settings& settings);
SettingValues values_of(const BuildOptions& options);
SettingValues values_of(const RenderOptions& options);
SettingValues values_of(const Camera& camera);

Input input_of(const SceneInput& input);
Camera public_camera(const octavo::Camera& camera);

/// Throws unless the view has no rows, or memory for them.
void check_view(const ArrayView& view, std::string_view name);
glm::dvec3 row_of(const ArrayView& view, size_t row);

class ListenerReporter : public Reporter {
 public:
  explicit ListenerReporter(Listener listener, std::stop_token stop = {})
      : listener_(std::move(listener)), stop_(std::move(stop)) {}

  void warn(std::string_view message) override {
    if (listener_.warning) return listener_.warning(message);
    fmt::print(stderr, "octavo: warning: {}\n", message);
  }
  void begin_phase(std::string_view name, u64 total, std::string_view /*unit*/) override {
    phase_ = name;
    total_ = std::max<u64>(total, 1);
    done_ = 0;
  }
  void advance(u64 amount) override {
    if (stop_.stop_requested()) throw Cancellation();
    done_ = std::min(done_ + amount, total_);
    if (listener_.progress)
      listener_.progress(phase_, static_cast<double>(done_) / static_cast<double>(total_));
  }

 private:
  Listener listener_;
  std::stop_token stop_;
  std::string phase_;
  u64 total_ = 1;
  u64 done_ = 0;
};

}  // namespace octavo::v1
