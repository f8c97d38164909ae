#pragma once

#include "octree/base/text/json.h"
#include "scenes/cameras/camera_file.h"

namespace octavo {

/// Cameras at even times along a smooth path through keyframes. docs/batch.md has the format.
CameraList read_keyframes(const Json& path, const Camera& defaults);

}  // namespace octavo
