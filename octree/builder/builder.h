#pragma once

#include "octree/builder/input/build_options.h"
#include "octree/builder/input/source_set.h"
#include "octree/builder/input/workspace.h"
#include "octree/builder/triangles/grid_fit.h"
#include "octree/format/header.h"

namespace octavo {

/// Voxelises `sources` into `file`, which is empty and lies in `directory`. Returns its header.
Header build_octree(const SourceSet& sources, const BuildOptions& options, Workspace& workspace,
                    const File& file, const Path& directory);

}  // namespace octavo
