#include "scenes/cameras/camera_list.h"

#include <memory>

namespace octavo {

CameraList::CameraList(std::vector<NamedCamera> cameras) : count(cameras.size()) {
  for (NamedCamera& named : cameras) names.push_back(std::move(named.name));
  at = [kept = std::make_shared<const std::vector<NamedCamera>>(std::move(cameras))](size_t index) {
    return (*kept)[index].camera;
  };
}

u64 CameraList::memory_bytes() const {
  constexpr u64 kBytesPerNamedCamera = 1024;
  return names.size() * kBytesPerNamedCamera;
}

}  // namespace octavo
