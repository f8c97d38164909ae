#include "scenes/importers/gltf/deformation.h"

#include <glm/gtc/type_ptr.hpp>

#include "octree/base/error.h"
#include "scenes/importers/common/instanced_meshes.h"

namespace octavo {

// Exporters also put a skin on meshes that have no weights, which viewers draw where the node is.
bool GltfDeformation::is_skinned(const GltfDocument& document, const Json& node) {
  return node.contains("skin") &&
         std::ranges::any_of(
             document.item("meshes", node.at("mesh")).at("primitives"),
             [](const Json& part) { return part.at("attributes").contains("JOINTS_0"); });
}

GltfDeformation::GltfDeformation(GltfDocument& document, const GltfNodes& nodes, const Json& node)
    : document_(document),
      weights_(node.value(
          "weights",
          document.item("meshes", node.at("mesh")).value("weights", std::vector<double>()))) {
  if (!is_skinned(document, node)) return;
  const Json& skin = document.item("skins", node["skin"]);
  for (const Json& joint : skin.at("joints")) joints_.push_back(nodes.transform_of(joint));
  if (!skin.contains("inverseBindMatrices")) return;
  const Values inverses = document.read(skin["inverseBindMatrices"], 0, joints_.size());
  if (inverses.width != 16 || inverses.count() != joints_.size())
    throw Error("the inverseBindMatrices of a skin do not fit its joints");
  for (size_t joint = 0; joint < joints_.size(); ++joint)
    joints_[joint] *= glm::make_mat4(&inverses.numbers[16 * joint]);
}

void GltfDeformation::morph(const Json& json, const std::string& name, u64 first,
                            Values& values) const {
  if (!json.contains("targets") || values.width == 0) return;
  for (size_t index = 0; index < std::min(weights_.size(), json["targets"].size()); ++index) {
    const Json& target = json["targets"][index];
    if (weights_[index] == 0 || !target.contains(name)) continue;
    const Values changes = document_.read(target[name], first, values.count());
    if (changes.count() != values.count())
      throw Error("the {} of a morph target does not fit its vertices", name);
    for (size_t at = 0; at < values.count(); ++at) {
      for (size_t part = 0; part < std::min(values.width, changes.width); ++part)
        values.numbers[at * values.width + part] +=
            weights_[index] * changes.numbers[at * changes.width + part];
    }
  }
}

// Each set of attributes has four joints for a vertex.
std::vector<glm::dmat4> GltfDeformation::blended_joints(GltfPrimitive& primitive, u64 first,
                                                        size_t count) const {
  std::vector<glm::dmat4> sums(count, glm::dmat4(0));
  for (int set = 0;; ++set) {
    const Values joints = primitive.attribute(fmt::format("JOINTS_{}", set), first, count);
    const Values weights = primitive.attribute(fmt::format("WEIGHTS_{}", set), first, count);
    if (joints.width == 0) return sums;
    if (joints.count() != count || weights.count() != count || weights.width != joints.width)
      throw Error("the joints and weights of a mesh do not fit its vertices");
    for (size_t at = 0; at < joints.numbers.size(); ++at) {
      const double joint = joints.numbers[at];
      if (!(weights.numbers[at] > 0)) continue;
      if (!(joint >= 0 && joint < static_cast<double>(joints_.size())))
        throw Error("joint {} is out of range: its skin has {}", joint, joints_.size());
      sums[at / joints.width] += joints_[static_cast<size_t>(joint)] * weights.numbers[at];
    }
  }
}

void GltfDeformation::skin(GltfPrimitive& primitive, u64 first, Values& positions,
                           Values& normals) const {
  if (joints_.empty()) return;
  const std::vector<glm::dmat4> sums = blended_joints(primitive, first, positions.count());
  for (size_t at = 0; at < sums.size(); ++at) {
    // The last element is the sum of the weights, which need not be 1. A vertex without any follows
    // the first joint.
    const glm::dmat4 matrix = sums[at][3][3] > 0 ? sums[at] / sums[at][3][3] : joints_[0];
    positions.set_vector(at, matrix * glm::dvec4(positions.vector(at), 1));
    if (normals.width > 0) normals.set_vector(at, cofactors_of(matrix) * normals.vector(at));
  }
}

}  // namespace octavo
