// The transforms.json of nerfstudio, and of the Blender scenes that NeRF came with.
#pragma once

#include "octree/base/text/json.h"
#include "scenes/cameras/camera_file.h"

namespace octavo {

/// Frames that give no size get `size`.
std::vector<NamedCamera> read_transforms(const Json& transforms, glm::uvec2 size);

/// From camera to world, row by row. The camera has +X right and +Y up, and looks down -Z.
Json transform_matrix(const Camera& camera);

/// nerfstudio's keys for a lens.
Json intrinsics_of(const Lens& lens, bool with_distortion);

}  // namespace octavo
