#include "octree/builder/input/workspace.h"

namespace octavo {

Workspace::Workspace(const MemoryPlan& memory_plan, const Path& temp_directory, Reporter& listener)
    : plan(memory_plan), scratch(temp_directory, plan.scratch_ram_bytes), reporter(listener) {
  if (!std::filesystem::is_directory(temp_directory)) {
    throw Error("cannot keep temporary files in {}: it is not a folder", temp_directory.string());
  }
}

}  // namespace octavo
