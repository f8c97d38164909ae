#pragma once

#include <glm/mat4x4.hpp>

#include "scenes/gltf/document.h"

namespace octavo {

/// Calls place(the index of a mesh, its transform) for each one in the document's scene, in the
/// rest pose. Refuses a graph that is no tree, and more than `most_count` instances.
void for_each_gltf_instance(GltfDocument& document, u64 most_count,
                            const std::function<void(const Json&, const glm::dmat4&)>& place);

}  // namespace octavo
