#pragma once

#include <functional>
#include <string>
#include <vector>

#include "scenes/cameras/camera.h"

namespace octavo {

constexpr u32 kMaxFrames = 1'000'000;

struct NamedCamera {
  Camera camera;
  std::string name;  // of its image, as written; empty if it has none
};

/// The cameras of a batch. Those that follow a rule are made when they are asked for, from any
/// thread.
struct CameraList {
  CameraList(size_t camera_count, std::function<Camera(size_t)> camera_at)
      : count(camera_count), at(std::move(camera_at)) {}
  explicit CameraList(std::vector<NamedCamera> cameras);

  /// About what it holds, with what a batch keeps of each name.
  [[nodiscard]] u64 memory_bytes() const;

  size_t count;
  std::function<Camera(size_t)> at;
  std::vector<std::string> names;  // one for each, or none at all
};

}  // namespace octavo
