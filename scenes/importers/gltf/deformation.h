#pragma once

#include "scenes/importers/gltf/nodes.h"
#include "scenes/importers/gltf/primitive.h"

namespace octavo {

/// What a node does to its mesh's vertices without animation: the default weights of the morph
/// targets, and then the skin.
class GltfDeformation {
 public:
  using Values = GltfDocument::Values;

  GltfDeformation(GltfDocument& document, const GltfNodes& nodes, const Json& node);

  /// Its vertices then come out in the world, whatever the transform of the node.
  static bool is_skinned(const GltfDocument& document, const Json& node);

  /// Adds the targets of the primitive `json` to values of the attribute `name`, from vertex
  /// `first`.
  void morph(const Json& json, const std::string& name, u64 first, Values& values) const;
  /// `normals` may have none.
  void skin(GltfPrimitive& primitive, u64 first, Values& positions, Values& normals) const;

 private:
  [[nodiscard]] std::vector<glm::dmat4> blended_joints(GltfPrimitive& primitive, u64 first,
                                                       size_t count) const;

  GltfDocument& document_;
  std::vector<double> weights_;
  std::vector<glm::dmat4> joints_;  // from the mesh to the world
};

}  // namespace octavo
