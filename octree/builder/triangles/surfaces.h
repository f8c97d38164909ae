#pragma once

#include <map>

#include "octree/base/reporter.h"
#include "octree/builder/input/memory_plan.h"
#include "octree/builder/input/source.h"
#include "octree/builder/triangles/texture_store.h"

namespace octavo {

struct SurfaceMap {
  const Texture* texture = nullptr;
  glm::mat3x2 transform{1};
};

/// A material, ready for voxelising.
struct Surface {
  u32 color = 0;
  u32 emission = 0;  // sRGB, as a share of the emission scale
  SurfaceMap color_map;
  SurfaceMap emission_map;
  SurfaceMap alpha_map;
  float alpha_cutoff = 0;
  bool is_voxel_face = false;

  [[nodiscard]] bool is_textured() const {
    return color_map.texture != nullptr || emission_map.texture != nullptr ||
           alpha_map.texture != nullptr;
  }
  [[nodiscard]] bool color_map_cuts_out() const {
    return alpha_map.texture == nullptr && color_map.texture != nullptr &&
           color_map.texture->has_cutouts;
  }
};

/// Throws CapTooSmall for the texture that takes the most to decode. Returns whether there is any.
bool expect_room_for_textures(const std::vector<Material>& materials,
                              const std::vector<bool>& is_used, const MemoryPlan& plan);

/// The materials that triangles use, with their textures loaded.
class Surfaces {
 public:
  /// Refuses before it decodes anything if a texture is too large for the plan.
  Surfaces(const std::vector<Material>& materials, const std::vector<bool>& is_used,
           const MemoryPlan& plan, ScratchSpace& scratch, Reporter& reporter);

  const Surface& operator[](u32 material) const { return surfaces_[material]; }
  [[nodiscard]] const TextureStore& textures() const { return store_; }
  /// The strongest emission of any material, or 0.
  [[nodiscard]] float emission_scale() const { return emission_scale_; }

 private:
  SurfaceMap load(const std::optional<TextureMap>& map, TextureStore::Alpha alpha);

  TextureStore store_;
  std::map<std::tuple<Path, Sampling, TextureStore::Alpha>, Texture> loaded_;
  std::vector<Surface> surfaces_;
  float emission_scale_ = 0;
};

}  // namespace octavo
