#pragma once

#include "scenes/importers/common/instanced_meshes.h"
#include "scenes/importers/gltf/deformation.h"
#include "scenes/importers/gltf/materials.h"

namespace octavo {

struct GltfMesh {
  InstancedMeshes::Mesh blocks;
  u64 elements = 0;  // triangles and points
};

/// Reads a document's meshes into one IndexedMesh, each when it is first asked for.
class GltfMeshReader {
 public:
  GltfMeshReader(GltfDocument& document, const GltfNodes& nodes, IndexedMesh& meshes)
      : document_(document), nodes_(nodes), meshes_(meshes) {}

  /// In the shape that the node gives it.
  const GltfMesh& mesh_of(const Json& node);

  GltfFlaws flaws;

 private:
  // A primitive while its vertices are read.
  struct Part {
    const Json& json;
    GltfPrimitive& primitive;
    const GltfDeformation& deformation;
    const GltfMaterial& material;
    bool is_points;
  };

  u32 material_of(const Json& primitive);
  u64 read_primitive(const Json& json, const GltfDeformation& deformation);
  void read_vertices(const Part& part, u64 first, u64 count);
  u64 read_triangles(GltfPrimitive& primitive, u64 mode, u32 base, u32 material);

  GltfDocument& document_;
  const GltfNodes& nodes_;
  IndexedMesh& meshes_;
  std::map<std::string, GltfMesh> read_;  // by the node's mesh, skin and weights
  std::map<std::pair<const Json*, bool>, u32> material_numbers_;
  std::vector<GltfMaterial> materials_;
};

}  // namespace octavo
