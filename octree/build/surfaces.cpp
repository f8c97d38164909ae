#include "octree/build/surfaces.h"

#include "octree/io/machine.h"

namespace octavo {

Surfaces::Surfaces(const std::vector<Material>& materials, const std::vector<bool>& is_used,
                   const MemoryPlan& plan, ScratchSpace& scratch, Reporter& reporter)
    : store_(scratch), surfaces_(materials.size()) {
  std::pair<u64, Path> largest_texture;
  for (size_t index = 0; index < materials.size(); ++index) {
    if (!is_used[index]) continue;
    const Material& material = materials[index];
    emission_scale_ = std::max(emission_scale_, largest(material.emission));
    for (const TextureMap& map : material.maps())
      largest_texture = std::max(largest_texture, {TextureStore::decoding_bytes(map), map.file});
  }
  if (largest_texture.first > 0) {
    plan.expect_room(largest_texture.first, "decoding " + largest_texture.second.string());
    reporter.begin_phase("loading textures", materials.size(), "materials");
  }

  for (size_t index = 0; index < materials.size(); ++index) {
    if (largest_texture.first > 0) reporter.advance(1);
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
        material.alpha_cutoff};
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
