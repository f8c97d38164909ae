#pragma once

#include <string>
#include <vector>

#include "octree/io/file.h"
#include "scenes/camera.h"

namespace octavo {

constexpr u32 kMaxFrames = 1'000'000;

struct NamedCamera {
  Camera camera;
  std::string name;  // of its image, as written; empty if it has none
};

struct CameraFile {
  std::vector<NamedCamera> cameras;
  std::vector<Path> files;  // that were read
};

/// Reads keyframes, a transforms.json or a COLMAP text model. `source` is a file, a folder that
/// holds one, or JSON itself. What keyframes leave out comes from `defaults`, and a missing image
/// size is `size`.
CameraFile read_cameras(const std::string& source, const Camera& defaults, glm::uvec2 size);

/// Throws unless the numbers describe a usable lens.
Lens checked_lens(glm::dvec2 size, glm::dvec2 focal, glm::dvec2 centre);

}  // namespace octavo
