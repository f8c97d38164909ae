#pragma once

#include "octree/base/reporter.h"
#include "octree/format/octree_file.h"

namespace octavo {

/// Writes a point for each voxel, at its centre. The extension picks the format: `.xyz` is text
/// with colours, `.ply` is binary with doubles, colours, and normals if the file has them.
void export_points(const OctreeFile& file, const Path& path, Reporter& reporter);

}  // namespace octavo
