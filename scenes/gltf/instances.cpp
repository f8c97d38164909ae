#include "scenes/gltf/instances.h"

#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <set>

#include "octree/error.h"

namespace octavo {
namespace {

constexpr u64 kBatch = 4096;

struct Pose {
  std::vector<double> translation{0, 0, 0};
  std::vector<double> rotation{0, 0, 0, 1};
  std::vector<double> scale{1, 1, 1};

  [[nodiscard]] glm::dmat4 matrix() const {
    const glm::dquat turn =
        glm::normalize(glm::dquat(rotation[3], rotation[0], rotation[1], rotation[2]));
    return glm::scale(
        glm::translate(glm::dmat4(1), glm::make_vec3(translation.data())) * glm::mat4_cast(turn),
        glm::make_vec3(scale.data()));
  }
};

struct Part {
  const char* key;
  const char* attribute;
  std::vector<double> Pose::*member;
};
constexpr std::array<Part, 3> kParts = {{{"translation", "TRANSLATION", &Pose::translation},
                                         {"rotation", "ROTATION", &Pose::rotation},
                                         {"scale", "SCALE", &Pose::scale}}};

glm::dmat4 transform_of(const Json& node) {
  if (node.contains("matrix"))
    return glm::make_mat4(json_numbers(node["matrix"], "matrix", 16).data());
  Pose pose;
  for (const Part& part : kParts) {
    if (node.contains(part.key))
      pose.*part.member = json_numbers(node[part.key], part.key, (pose.*part.member).size());
  }
  return pose.matrix();
}

std::vector<Pose> read_poses(GltfDocument& document, const Json& attributes, u64 first, u64 count) {
  std::vector<Pose> poses(count);
  for (const Part& part : kParts) {
    if (!attributes.contains(part.attribute)) continue;
    const GltfDocument::Values values = document.read(attributes[part.attribute], first, count);
    if (values.count() != count || values.width != (poses[0].*part.member).size())
      throw Error("the {} of a node's instances does not fit them", part.attribute);
    for (size_t at = 0; at < count; ++at)
      std::copy_n(&values.numbers[at * values.width], values.width,
                  (poses[at].*part.member).begin());
  }
  return poses;
}

// Without scenes, they are the nodes that are nobody's child.
std::vector<Json> roots_of(const GltfDocument& document) {
  const Json& root = document.root();
  if (root.contains("scenes") && !root["scenes"].empty())
    return document.item("scenes", root.value("scene", Json(0U)))
        .value("nodes", std::vector<Json>());
  std::set<Json> roots;
  for (size_t index = 0; root.contains("nodes") && index < root["nodes"].size(); ++index)
    roots.emplace(index);
  for (const Json& node : root.value("nodes", Json::array())) {
    for (const Json& child : node.value("children", Json::array())) roots.erase(child);
  }
  return {roots.begin(), roots.end()};
}

}  // namespace

void for_each_gltf_instance(GltfDocument& document, u64 most_count,
                            const std::function<void(const Json&, const glm::dmat4&)>& place) {
  std::vector<std::pair<Json, glm::dmat4>> open;
  for (const Json& index : roots_of(document)) open.emplace_back(index, glm::dmat4(1));
  std::set<const Json*> seen;
  u64 total = 0;
  while (!open.empty()) {
    const auto [index, parent] = open.back();
    open.pop_back();
    const Json& node = document.item("nodes", index);
    if (!seen.insert(&node).second)
      throw Error("node {} has two parents, or is its own ancestor", index.dump());
    const glm::dmat4 transform = parent * transform_of(node);
    for (const Json& child : node.value("children", Json::array()))
      open.emplace_back(child, transform);
    if (!node.contains("mesh")) continue;

    const Json* instancing = GltfDocument::extension(node, "EXT_mesh_gpu_instancing");
    const Json attributes = instancing != nullptr ? instancing->at("attributes") : Json::object();
    const u64 count = attributes.empty() ? 1 : document.count_of(attributes.front());
    if ((total += count) > most_count)
      throw Error("it has over {} instances, which is the limit", most_count);
    for (u64 first = 0; first < count; first += kBatch) {
      for (const Pose& pose :
           read_poses(document, attributes, first, std::min(kBatch, count - first)))
        place(node["mesh"], transform * pose.matrix());
    }
  }
}

}  // namespace octavo
