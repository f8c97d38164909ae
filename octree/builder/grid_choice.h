#pragma once

#include "octree/builder/input/build_options.h"
#include "octree/builder/statistics/mesh_statistics.h"
#include "octree/builder/statistics/point_statistics.h"

namespace octavo {

/// Where a model's voxels go. What the options leave open is decided by the bulk of the model, not
/// by its strays.
struct GridChoice {
  /// Drops the strays from the cloud's sample. Throws if there is no geometry, or no grid holds
  /// it.
  GridChoice(const SourceSet& sources, const MeshStatistics& mesh, PointStatistics& cloud,
             const BuildOptions& options, Reporter& reporter);

  Box bounds;               // of all geometry
  std::optional<Box> bulk;  // if there are strays
  Grid grid;
  u32 up_axis = 1;
};

/// As --bounds takes it.
std::string describe(const Box& box);

/// If the box seems to be in map coordinates, the axis of its heights.
std::optional<u32> up_axis_on_map(const Box& box);

}  // namespace octavo
