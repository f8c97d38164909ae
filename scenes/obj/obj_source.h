#pragma once

#include "octree/build/builder.h"

namespace octavo {

/// Parses a Wavefront OBJ file on all threads into scratch space. Faults throw with file and line.
std::unique_ptr<Source> open_obj(const Path& path, Workspace& workspace);

}  // namespace octavo
