#pragma once

#include "scenes/importers/gltf/document.h"

namespace octavo {

/// The attributes and indices of one primitive of a mesh, plain or compressed with Draco.
class GltfPrimitive {
 public:
  GltfPrimitive() = default;
  GltfPrimitive(const GltfPrimitive&) = delete;
  GltfPrimitive& operator=(const GltfPrimitive&) = delete;
  virtual ~GltfPrimitive() = default;

  static std::unique_ptr<GltfPrimitive> open(GltfDocument& document, const Json& primitive);

  [[nodiscard]] virtual u64 vertex_count() const = 0;
  [[nodiscard]] virtual u64 index_count() const = 0;
  /// None if it lacks the attribute.
  virtual GltfDocument::Values attribute(const std::string& name, u64 first, u64 count) = 0;
  virtual std::vector<double> indices(u64 first, u64 count) = 0;
};

}  // namespace octavo
