#pragma once

#include <string>
#include <vector>

#include "octree/base/io/file.h"
#include "scenes/cameras/camera_list.h"

namespace octavo {

struct CameraFile {
  CameraList cameras;
  std::vector<Path> files;  // that were read
};

/// Reads keyframes, a transforms.json or a COLMAP model. `source` is a file, a folder that
/// holds one, or JSON itself. What keyframes leave out comes from `defaults`, and a missing image
/// size is `size`. Refuses JSON that it cannot parse in `memory_bytes`.
CameraFile read_cameras(const std::string& source, const Camera& defaults, glm::uvec2 size,
                        u64 memory_bytes = ~u64{0});

/// Throws unless the numbers describe a usable lens.
Lens checked_lens(glm::dvec2 size, glm::dvec2 focal, glm::dvec2 centre);

}  // namespace octavo
