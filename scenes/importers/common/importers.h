// One function for each format. They run on the workspace's threads, keep what they must in its
// scratch space, and throw an Error that names the file. docs/formats.md tells what each reads.
#pragma once

#include "octree/base/error.h"
#include "octree/builder/input/source.h"
#include "octree/builder/input/workspace.h"

namespace octavo {

/// A sound file with nothing in it. Among other inputs, it is only worth a warning.
struct NoGeometry : Error {
  using Error::Error;
};

std::unique_ptr<Source> open_obj(const Path& path, Workspace& workspace);
std::unique_ptr<Source> open_ply(const Path& path, Workspace& workspace);
std::unique_ptr<Source> open_stl(const Path& path, Workspace& workspace);
std::unique_ptr<Source> open_gltf(const Path& path, Workspace& workspace);
std::unique_ptr<Source> open_las(const Path& path, Workspace& workspace);
std::unique_ptr<Source> open_point_text(const Path& path, Workspace& workspace);
std::unique_ptr<Source> open_vox(const Path& path, Workspace& workspace);
std::unique_ptr<Source> open_binvox(const Path& path, Workspace& workspace);
std::unique_ptr<Source> open_ooc_svo(const Path& path, Workspace& workspace);

}  // namespace octavo
