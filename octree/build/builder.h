#pragma once

#include "octree/build/grid_fit.h"
#include "octree/build/memory_plan.h"
#include "octree/build/source_set.h"
#include "octree/format.h"
#include "octree/io/scratch.h"
#include "octree/reporter.h"

namespace octavo {

enum class Attributes { kNone, kColor, kColorAndNormal };

/// What decides the output's bytes.
struct BuildOptions {
  // With neither of these, a voxel model keeps its own voxels, a point cloud's follow its spacing,
  // and the bulk of anything else gets kDefaultResolution.
  std::optional<u32> resolution;
  std::optional<double> voxel_size;  // overrides the resolution
  std::optional<Box> bounds;         // the grid's box; geometry outside it is left out
  std::optional<u32> up_axis;        // judged from the coordinates and formats if not given
  Attributes attributes = Attributes::kColorAndNormal;
};

/// What a build may use, and its sources with it. It must outlive them.
struct Workspace {
  Workspace(const MemoryPlan& memory_plan, const Path& temp_directory, Reporter& listener);

  MemoryPlan plan;
  ScratchSpace scratch;
  Reporter& reporter;
};

/// Voxelises `sources` into `file`, which is empty and lies in `directory`. Returns its header.
Header build_octree(const SourceSet& sources, const BuildOptions& options, Workspace& workspace,
                    const File& file, const Path& directory);

}  // namespace octavo
