#pragma once

#include <glm/mat4x4.hpp>

#include "scenes/importers/gltf/document.h"

namespace octavo {

/// The nodes of a document, as they stand without animation.
class GltfNodes {
 public:
  /// Refuses a graph that is no tree.
  explicit GltfNodes(GltfDocument& document);

  /// From the node's own space to the world.
  [[nodiscard]] const glm::dmat4& transform_of(const Json& index) const;

  /// Calls place(a node, the transform of its mesh) for each visible instance in the scene. Refuses
  /// more than `most_count`.
  void for_each_instance(u64 most_count,
                         const std::function<void(const Json&, const glm::dmat4&)>& place) const;

 private:
  // Calls visit(the index of a node, that of its parent), parents first. It passes over the
  // children of a node for which that returns false.
  void walk(const std::vector<Json>& roots,
            const std::function<bool(size_t, std::optional<size_t>)>& visit) const;

  GltfDocument& document_;
  std::vector<glm::dmat4> transforms_;
};

}  // namespace octavo
