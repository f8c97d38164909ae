#pragma once

#include <functional>

#include "octree/builder/input/workspace.h"
#include "octree/builder/points/voxel_list.h"

namespace octavo {

struct SampleStream {
  std::string_view name;  // for the progress
  size_t block_count;
  size_t block_samples;  // about
  /// Appends a block's samples. It is called from several threads.
  std::function<void(size_t block, std::vector<VoxelSample>&)> read;
  bool merges_voxels;
};

/// Sorts samples by brick, in bounded memory. Runs of them are sorted into scratch space; then
/// slices of the tree are gathered from all runs and sorted. Both sorts are stable, so the result
/// does not depend on the runs' size.
SampleRun sort_samples(const SampleStream& stream, Workspace& workspace);

}  // namespace octavo
