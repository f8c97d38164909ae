#include "scenes/importers/ply/ply_roles.h"

namespace octavo {
namespace {

using Element = PlyHeader::Element;
using Names = std::initializer_list<std::string_view>;
using Triple = PlyRoles::Triple;

std::optional<size_t> find_single(const Element& element, Names names) {
  const auto found = element.find(names);
  return found && !element.properties[*found].count_type ? found : std::nullopt;
}

Triple find_triple(const Element& element, Names first, Names second, Names third) {
  const auto a = find_single(element, first);
  const auto b = find_single(element, second);
  const auto c = find_single(element, third);
  return a && b && c ? Triple({*a, *b, *c}) : std::nullopt;
}

}  // namespace

PlyRoles::PlyRoles(const Element& element)
    : position(find_triple(element, {"x"}, {"y"}, {"z"})),
      normal(find_triple(element, {"nx", "normal_x"}, {"ny", "normal_y"}, {"nz", "normal_z"})),
      color(find_triple(element, {"red", "r", "diffuse_red"}, {"green", "g", "diffuse_green"},
                        {"blue", "b", "diffuse_blue"})),
      packed_color(find_single(element, {"rgb", "rgba"})),
      harmonics(find_triple(element, {"f_dc_0"}, {"f_dc_1"}, {"f_dc_2"})),
      opacity(harmonics ? find_single(element, {"opacity"}) : std::nullopt),
      intensity(find_single(element, {"intensity", "scalar_intensity"})),
      u(find_single(element, {"s", "u", "texture_u", "texture_s"})),
      v(find_single(element, {"t", "v", "texture_v", "texture_t"})),
      texture(find_single(element, {"texnumber"})),
      indices(element.find({"vertex_indices", "vertex_index"})),
      corner_uvs(element.find({"texcoord"})) {
  if (color) {
    if (element.properties[(*color)[0]].type == Scalar::kU8) white = 255;
  } else if (packed_color) {
    white = 255;
    packs_into_float_ = element.properties[*packed_color].type == Scalar::kF32;
  } else {
    white = 1;
  }
}

glm::vec3 PlyRoles::unpack_color(double value) const {
  const u32 bits =
      packs_into_float_
          ? std::bit_cast<u32>(static_cast<float>(value))
          : static_cast<u32>(static_cast<std::int64_t>(std::abs(value) < 0x1p32 ? value : 0));
  return {bits >> 16 & 255, bits >> 8 & 255, bits & 255};
}

}  // namespace octavo
