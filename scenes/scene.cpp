#include "scenes/scene.h"

#include "octree/base/io/machine.h"

namespace octavo {

u64 Scene::memory_bytes() const {
  return build.memory_bytes ? *build.memory_bytes : usable_memory_bytes() / 2;
}

CameraFile Scene::read_camera_file(const std::string& source, u32 up_axis) const {
  Camera defaults = camera.camera;
  defaults.up = camera.up.value_or(from_y_up({0, 1, 0}, image.up_axis.value_or(up_axis)));
  const glm::uvec2 size = image.size;
  CameraFile file = read_cameras(source, defaults, size, memory_bytes());
  if (!given.contains("size")) return file;
  file.cameras.at = [size, own = file.cameras.at](size_t index) {
    Camera one = own(index);
    if (one.lens) one.lens = one.lens->resized(size);
    return one;
  };
  return file;
}

}  // namespace octavo
