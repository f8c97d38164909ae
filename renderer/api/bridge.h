// What the parts of the public interface share.
#pragma once

#include <octavo/octavo.h>

#include "octree/base/reporter.h"
#include "octree/format/octree_file.h"

namespace octavo::v1 {

struct Octree::State {
  explicit State(const Path& path) : file(path) {}

  OctreeFile file;
};

inline glm::dvec3 to_glm(const Vector& vector) { return {vector[0], vector[1], vector[2]}; }
inline std::optional<glm::dvec3> to_glm(const std::optional<Vector>& vector) {
  return vector ? std::optional(to_glm(*vector)) : std::nullopt;
}

class ListenerReporter : public Reporter {
 public:
  explicit ListenerReporter(Listener listener) : listener_(std::move(listener)) {}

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
    done_ = std::min(done_ + amount, total_);
    if (listener_.progress)
      listener_.progress(phase_, static_cast<double>(done_) / static_cast<double>(total_));
  }

 private:
  Listener listener_;
  std::string phase_;
  u64 total_ = 1;
  u64 done_ = 0;
};

}  // namespace octavo::v1
