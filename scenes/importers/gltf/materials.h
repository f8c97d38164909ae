#pragma once

#include "octree/base/text/tally.h"
#include "scenes/importers/gltf/document.h"

namespace octavo {

struct GltfMaterial {
  Material material;
  u64 uv_set = 0;  // which its textures use
  bool is_invisible = false;
  double vertex_alpha_scale = 0;  // brings that to the material's cutoff; 0 ignores it
};

/// What a document's warnings will tell of.
struct GltfFlaws {
  void report(Reporter& reporter, std::string_view file) const {
    skipped_primitives.report(reporter, file, "primitives skipped");
    lost_textures.report(reporter, file, "textures left out");
    unread.report(reporter, file);
  }

  Tally skipped_primitives;
  Tally lost_textures;
  UnreadFeatures unread;
};

GltfMaterial read_gltf_material(GltfDocument& document, const Json& json, GltfFlaws& flaws);

}  // namespace octavo
