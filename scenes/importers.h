// One function for each format. They run on the workspace's threads, keep what they must in its
// scratch space, and throw an Error that names the file. docs/formats.md tells what each reads.
#pragma once

#include "octree/build/builder.h"
#include "octree/error.h"
#include "scenes/formats/point_columns.h"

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
/// The same, with columns that the user may have named.
std::unique_ptr<Source> open_point_table(const Path& path,
                                         const std::optional<PointColumns>& columns,
                                         Workspace& workspace);
std::unique_ptr<Source> open_vox(const Path& path, Workspace& workspace);
std::unique_ptr<Source> open_binvox(const Path& path, Workspace& workspace);
std::unique_ptr<Source> open_ooc_svo(const Path& path, Workspace& workspace);

}  // namespace octavo
