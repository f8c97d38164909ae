#pragma once

#include <vector>

#include "kernels/look.h"
#include "octree/octree_file.h"
#include "renderer/view.h"

namespace octavo {

/// What the kernels get of the settings' light, as kernels/look.h lays it out.
struct LookData {
  /// Reads the environment map, in `memory_bytes` at most, and the pages that tell of lamps.
  LookData(const OctreeFile& file, const ImageSettings& settings, u64 memory_bytes);

  [[nodiscard]] bool has_lights() const { return look.lamp_count > 0 || !environment.empty(); }
  [[nodiscard]] u64 bytes() const { return sizeof(Look) + environment.size() * sizeof(u32); }

  Look look{};
  std::vector<u32> environment;
};

}  // namespace octavo
