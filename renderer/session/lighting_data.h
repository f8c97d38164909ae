#pragma once

#include <memory>
#include <vector>

#include "kernels/shared/lighting.h"
#include "octree/format/octree_file.h"
#include "renderer/session/environment.h"
#include "scenes/image_settings.h"

namespace octavo {

/// The parts of the light that are slow to find, kept from one set of settings to the next.
struct LightCache {
  std::shared_ptr<const EnvironmentMap> environment;
  std::optional<std::vector<Lamp>> lamps;  // of the present file
};

/// What the kernels get of the settings' light, as kernels/shared/lighting.h lays it out.
struct LightingData {
  /// Unless the cache has them, it reads the environment map, in `memory_bytes` at most, and the
  /// pages that tell of lamps.
  LightingData(const OctreeFile& file, const ImageSettings& settings, u64 memory_bytes,
               LightCache& cache);

  [[nodiscard]] bool has_lights() const { return parameters.lamp_count > 0 || environment; }
  [[nodiscard]] u64 bytes() const {
    return sizeof(LightingParameters) + (environment ? environment->words.size() * sizeof(u32) : 0);
  }

  LightingParameters parameters{};
  std::shared_ptr<const EnvironmentMap> environment;
};

}  // namespace octavo
