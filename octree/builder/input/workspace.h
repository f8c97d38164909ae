#pragma once

#include "octree/base/io/scratch.h"
#include "octree/base/reporter.h"
#include "octree/builder/input/memory_plan.h"

namespace octavo {

/// What a build may use, and its sources with it. It must outlive them.
struct Workspace {
  Workspace(const MemoryPlan& memory_plan, const Path& temp_directory, Reporter& listener);

  MemoryPlan plan;
  ScratchSpace scratch;
  Reporter& reporter;
};

}  // namespace octavo
