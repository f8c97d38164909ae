#pragma once

#include "scenes/gltf/materials.h"
#include "scenes/gltf/primitive.h"
#include "scenes/indexed_mesh.h"

namespace octavo {

/// The blocks that one of the file's meshes has in the IndexedMesh.
struct MeshBlocks {
  size_t first = 0;
  size_t first_points = 0;
  size_t count = 0;
  size_t point_count = 0;
  u64 elements = 0;
};

/// Reads a document's meshes into one IndexedMesh, each when it is first asked for.
class GltfMeshReader {
 public:
  GltfMeshReader(GltfDocument& document, const MemoryPlan& plan, IndexedMesh& meshes)
      : document_(document), plan_(plan), meshes_(meshes) {}

  const MeshBlocks& blocks_of(const Json& index);

  Tally skipped;
  Tally lost_textures;

 private:
  u32 material_of(const Json& primitive);
  u64 read_primitive(const Json& json);
  void read_vertices(GltfPrimitive& primitive, u64 first, u64 count, const GltfMaterial& material,
                     bool are_points);
  u64 read_triangles(GltfPrimitive& primitive, u64 mode, u32 base, u32 material);

  GltfDocument& document_;
  const MemoryPlan& plan_;
  IndexedMesh& meshes_;
  std::map<const Json*, MeshBlocks> read_;
  std::map<std::pair<const Json*, bool>, u32> material_numbers_;
  std::vector<GltfMaterial> materials_;
};

}  // namespace octavo
