#include "scenes/importers/gltf/materials.h"

#include "octree/base/color.h"
#include "octree/base/text/words.h"

namespace octavo {
namespace {

std::vector<double> numbers_or(const Json& owner, const char* key,
                               const std::vector<double>& otherwise) {
  return owner.contains(key) ? json_numbers(owner[key], key, otherwise.size()) : otherwise;
}

Sampling sampling_of(const Json& sampler) {
  constexpr int kNearest = 9728;
  constexpr int kClampToEdge = 33071;
  constexpr int kMirroredRepeat = 33648;
  const auto wrap = [&](const char* key) {
    if (sampler.value(key, 0) == kClampToEdge) return Sampling::kClamp;
    return sampler.value(key, 0) == kMirroredRepeat ? Sampling::kMirror : Sampling::kRepeat;
  };
  return {{wrap("wrapS"), wrap("wrapT")}, sampler.value("magFilter", 0) == kNearest};
}

// KHR_texture_transform, and then from glTF's V, which runs down, to ours.
glm::mat3x2 transform_of(const Json& json) {
  const auto offset = numbers_or(json, "offset", {0, 0});
  const auto scale = numbers_or(json, "scale", {1, 1});
  const double cosine = std::cos(json.value("rotation", 0.0));
  const double sine = std::sin(json.value("rotation", 0.0));
  return glm::dmat3x2(cosine * scale[0], sine * scale[0], sine * scale[1], -cosine * scale[1],
                      offset[0], 1 - offset[1]);
}

// A triangle has one set of coordinates, which the first texture chooses.
std::optional<TextureMap> read_map(GltfDocument& document, const Json& owner, const char* key,
                                   std::optional<u64>& uv_set, Tally& flaws) {
  if (!owner.contains(key)) return std::nullopt;
  const Json& use = owner[key];
  const Json& texture = document.item("textures", use.at("index"));
  const Json* extension = GltfDocument::extension(use, "KHR_texture_transform");
  const Json transform = extension != nullptr ? *extension : Json::object();
  const u64 own_set = gltf_count(transform, "texCoord", gltf_count(use, "texCoord", 0));
  const Json* webp = GltfDocument::extension(texture, "EXT_texture_webp");
  const Json& owner_of_image = texture.contains("source") || webp == nullptr ? texture : *webp;
  if (!owner_of_image.contains("source") || own_set != uv_set.value_or(own_set)) {
    flaws.add(owner_of_image.contains("source") ? "an emissive one with coordinates of its own"
                                                : "one that is not PNG, JPEG or WebP");
    return std::nullopt;
  }
  std::optional<TextureMap> map = document.image(owner_of_image["source"]);
  if (!map) {
    flaws.add(quoted_text(document.item("images", owner_of_image["source"]).value("uri", "")) +
              ", which is not there");
    return std::nullopt;
  }
  uv_set = own_set;
  map->transform = transform_of(transform);
  if (texture.contains("sampler"))
    map->sampling = sampling_of(document.item("samplers", texture["sampler"]));
  return map;
}

// Only what the file spells out counts: every material has a metalness and a roughness by default.
void note_unread(const Json& json, const Json& surface, UnreadFeatures& unread) {
  constexpr std::array kWithoutLoss = {"KHR_materials_pbrSpecularGlossiness",
                                       "KHR_materials_emissive_strength", "KHR_materials_unlit",
                                       "KHR_materials_ior", "KHR_materials_specular"};
  if (json.contains("normalTexture")) unread.add("normal maps");
  if (json.contains("occlusionTexture")) unread.add("occlusion maps");
  if (surface.value("metallicFactor", surface.contains("metallicRoughnessTexture") ? 1.0 : 0.0) >
      0.5)
    unread.add("metalness");
  if (json.value("alphaMode", "") == "BLEND") unread.add("alpha blending");
  if (!json.contains("extensions")) return;
  for (const auto& item : json["extensions"].items()) {
    if (std::find(kWithoutLoss.begin(), kWithoutLoss.end(), item.key()) == kWithoutLoss.end())
      unread.add(quoted_text(item.key()));
  }
}

}  // namespace

GltfMaterial read_gltf_material(GltfDocument& document, const Json& json, GltfFlaws& flaws) {
  const Json* older = GltfDocument::extension(json, "KHR_materials_pbrSpecularGlossiness");
  const Json surface =
      older != nullptr ? *older : json.value("pbrMetallicRoughness", Json::object());
  const auto color =
      numbers_or(surface, older != nullptr ? "diffuseFactor" : "baseColorFactor", {1, 1, 1, 1});
  const glm::vec3 light = glm::dvec3(color[0], color[1], color[2]);
  std::optional<u64> uv_set;
  GltfMaterial result;
  Material& material = result.material;
  material.color = Srgb::tables().from_linear(Float4{light.x, light.y, light.z, 0});
  material.color_map =
      read_map(document, surface, older != nullptr ? "diffuseTexture" : "baseColorTexture", uv_set,
               flaws.lost_textures);
  note_unread(json, surface, flaws.unread);

  const auto emission = numbers_or(json, "emissiveFactor", {0, 0, 0});
  const Json* strength = GltfDocument::extension(json, "KHR_materials_emissive_strength");
  material.emission =
      glm::clamp(glm::dvec3(emission[0], emission[1], emission[2]) *
                     (strength != nullptr ? strength->value("emissiveStrength", 1.0) : 1.0),
                 0.0, 1e30);
  if (GltfDocument::extension(json, "KHR_materials_unlit") != nullptr) material.emission = {};
  if (largest(material.emission) > 0 && json.contains("emissiveTexture")) {
    material.emission_map =
        read_map(document, json, "emissiveTexture", uv_set, flaws.lost_textures);
    if (!material.emission_map) material.emission = {};
  }
  result.uv_set = uv_set.value_or(0);

  // Voxels are opaque, so what is blended stays, but for the clear parts of its texture, and
  // where its vertices' alpha is under one tenth.
  const std::string mode = json.value("alphaMode", "OPAQUE");
  const double cutoff = mode == "MASK" ? json.value("alphaCutoff", 0.5) : 0;
  result.is_invisible = color[3] < cutoff || (mode == "BLEND" && color[3] <= 0);
  if (mode != "BLEND")
    material.alpha_cutoff =
        cutoff > 0 && !result.is_invisible ? static_cast<float>(cutoff / color[3]) : 0;
  if (material.alpha_cutoff > 0)
    result.vertex_alpha_scale = mode == "BLEND" ? 10 * material.alpha_cutoff : 1;
  return result;
}

}  // namespace octavo
