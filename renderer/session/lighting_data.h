#pragma once

#include <vector>

#include "kernels/shared/lighting.h"
#include "octree/format/octree_file.h"
#include "renderer/session/tiles.h"

namespace octavo {

/// What the kernels get of the settings' light, as kernels/shared/lighting.h lays it out.
struct LightingData {
  /// Reads the environment map, in `memory_bytes` at most, and the pages that tell of lamps.
  LightingData(const OctreeFile& file, const ImageSettings& settings, u64 memory_bytes);

  [[nodiscard]] bool has_lights() const {
    return parameters.lamp_count > 0 || !environment.empty();
  }
  [[nodiscard]] u64 bytes() const {
    return sizeof(LightingParameters) + environment.size() * sizeof(u32);
  }

  LightingParameters parameters{};
  std::vector<u32> environment;
};

}  // namespace octavo
