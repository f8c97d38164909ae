#pragma once

#include "octree/build/builder.h"
#include "octree/build/points/census.h"
#include "octree/build/survey.h"

namespace octavo {

/// Where a model's voxels go. What the options leave open is decided by the bulk of the model, not
/// by its strays.
struct Placement {
  /// Drops the strays from the census's sample. Throws if there is no geometry, or no grid holds
  /// it.
  Placement(const SourceSet& sources, const Survey& survey, Census& census,
            const BuildOptions& options, Reporter& reporter);

  Box bounds;               // of all geometry
  std::optional<Box> bulk;  // if there are strays
  Grid grid;
  u32 up_axis = 1;
};

/// As --bounds takes it.
std::string describe(const Box& box);

}  // namespace octavo
