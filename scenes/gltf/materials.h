#pragma once

#include "scenes/gltf/document.h"
#include "scenes/tally.h"

namespace octavo {

struct GltfMaterial {
  Material material;
  u64 uv_set = 0;  // which its textures use
  bool is_invisible = false;
};

/// `flaws` hears of the textures that are left out.
GltfMaterial read_gltf_material(GltfDocument& document, const Json& json, Tally& flaws);

}  // namespace octavo
