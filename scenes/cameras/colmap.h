// COLMAP's models. Poses lead from the world to a camera that has +X right and +Y down, and
// looks down +Z.
#pragma once

#include "scenes/cameras/camera_file.h"

namespace octavo {

/// Reads the cameras and images of the folder that `path` is in, as .txt or .bin like it. Images
/// are sorted by name.
CameraFile read_colmap(const Path& path);

/// What follows the identifier on a line of cameras.txt.
std::string colmap_lens(const Lens& lens);
/// The quaternion and the translation on a line of images.txt.
std::string colmap_pose(const Camera& camera);

}  // namespace octavo
