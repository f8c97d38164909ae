#include "octree/builder/triangles/surfaces.h"

#include <set>

#include "octree/base/io/machine.h"

namespace octavo {

bool expect_room_for_textures(const std::vector<Material>& materials,
                              const std::vector<bool>& is_used, const MemoryPlan& plan) {
  std::set<Path> seen;
  std::pair<u64, Path> hardest;
  for (size_t index = 0; index < materials.size(); ++index) {
    if (!is_used[index]) continue;
    for (const TextureMap& map : materials[index].maps()) {
      if (seen.insert(map.file).second)
        hardest = std::max(hardest, {TextureStore::decoding_bytes(map), map.file});
    }
  }
  plan.expect_room(hardest.first, "decoding " + hardest.second.string());
  return !seen.empty();
}

Surfaces::Surfaces(const std::vector<Material>& materials, const std::vector<bool>& is_used,
                   const MemoryPlan& plan, ScratchSpace& scratch, Reporter& reporter)
    : store_(scratch), surfaces_(materials.size()) {
  for (size_t index = 0; index < materials.size(); ++index) {
    if (is_used[index])
      emission_scale_ = std::max(emission_scale_, largest(materials[index].emission));
  }
  const bool has_textures = expect_room_for_textures(materials, is_used, plan);
  if (has_textures) reporter.begin_phase("loading textures", materials.size(), "materials");

  for (size_t index = 0; index < materials.size(); ++index) {
    if (has_textures) reporter.advance(1);
    if (!is_used[index]) continue;
    const Material& material = materials[index];
    const glm::vec3 share =
        emission_scale_ > 0 ? material.emission / emission_scale_ : glm::vec3(0);
    using Alpha = TextureStore::Alpha;
    surfaces_[index] = {
        material.color,
        Srgb::tables().from_linear(Float4{share.x, share.y, share.z, 0}),
        load(material.color_map, material.alpha_cutoff > 0 ? Alpha::kKept : Alpha::kIgnored),
        load(material.emission_map, Alpha::kIgnored),
        load(material.alpha_map, Alpha::kMask),
        material.alpha_cutoff,
        material.is_voxel_face};
  }
}

SurfaceMap Surfaces::load(const std::optional<TextureMap>& map, TextureStore::Alpha alpha) {
  if (!map) return {};
  const auto [entry, is_new] = loaded_.try_emplace({map->file, map->sampling, alpha});
  if (is_new) {
    release_free_memory();
    entry->second = store_.add(*map, alpha);
  }
  return {&entry->second, map->transform};
}

}  // namespace octavo
