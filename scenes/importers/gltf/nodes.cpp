#include "scenes/importers/gltf/nodes.h"

#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <set>

#include "octree/base/error.h"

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

glm::dmat4 own_transform(const Json& node) {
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

// The nodes that are nobody's child.
std::vector<Json> all_roots(const Json& root) {
  std::set<Json> roots;
  for (size_t index = 0; index < gltf_list(root, "nodes").size(); ++index) roots.emplace(index);
  for (const Json& node : gltf_list(root, "nodes")) {
    for (const Json& child : gltf_list(node, "children")) roots.erase(child);
  }
  return {roots.begin(), roots.end()};
}

std::vector<Json> roots_of_scene(const GltfDocument& document) {
  const Json& root = document.root();
  if (gltf_list(root, "scenes").empty()) return all_roots(root);
  return gltf_list(document.item("scenes", root.value("scene", Json(0U))), "nodes");
}

}  // namespace

void GltfNodes::walk(const std::vector<Json>& roots,
                     const std::function<bool(size_t, std::optional<size_t>)>& visit) const {
  std::vector<std::pair<const Json*, std::optional<size_t>>> open;
  open.reserve(roots.size());
  for (const Json& index : roots) open.emplace_back(&index, std::nullopt);
  std::vector<bool> is_seen(transforms_.size());
  while (!open.empty()) {
    const auto [index, parent] = open.back();
    open.pop_back();
    const Json& node = document_.item("nodes", *index);
    const size_t number = *index;
    if (is_seen[number]) throw Error("node {} has two parents, or is its own ancestor", number);
    is_seen[number] = true;
    if (!visit(number, parent)) continue;
    for (const Json& child : gltf_list(node, "children")) open.emplace_back(&child, number);
  }
}

// A skin's joints need not be in the scene.
GltfNodes::GltfNodes(GltfDocument& document)
    : document_(document), transforms_(gltf_list(document.root(), "nodes").size(), glm::dmat4(1)) {
  const auto place = [&](size_t node, std::optional<size_t> parent) {
    transforms_[node] = (parent ? transforms_[*parent] : glm::dmat4(1)) *
                        own_transform(document.root()["nodes"][node]);
    return true;
  };
  if (document.root().contains("skins")) walk(all_roots(document.root()), place);
  walk(roots_of_scene(document), place);
}

const glm::dmat4& GltfNodes::transform_of(const Json& index) const {
  (void)document_.item("nodes", index);
  return transforms_[index];
}

void GltfNodes::for_each_instance(
    u64 most_count, const std::function<void(const Json&, const glm::dmat4&)>& place) const {
  u64 total = 0;
  walk(roots_of_scene(document_), [&](size_t index, std::optional<size_t>) {
    const Json& node = document_.root()["nodes"][index];
    const Json* visibility = GltfDocument::extension(node, "KHR_node_visibility");
    if (visibility != nullptr && !visibility->value("visible", true)) return false;
    if (!node.contains("mesh")) return true;

    const Json* instancing = GltfDocument::extension(node, "EXT_mesh_gpu_instancing");
    const Json attributes = instancing != nullptr ? instancing->at("attributes") : Json::object();
    const u64 count = attributes.empty() ? 1 : document_.count_of(attributes.front());
    if ((total += count) > most_count)
      throw Error("it has over {} instances, which is the limit", most_count);
    for (u64 first = 0; first < count; first += kBatch) {
      for (const Pose& pose :
           read_poses(document_, attributes, first, std::min(kBatch, count - first)))
        place(node, transforms_[index] * pose.matrix());
    }
    return true;
  });
}

}  // namespace octavo
