#include "octree/base/error.h"
#include "octree/base/text/words.h"
#include "scenes/importers/common/importers.h"
#include "scenes/importers/gltf/mesh_reader.h"

namespace octavo {
namespace {

constexpr u64 kMaxInstances = 4'000'000;
constexpr u64 kMaxElements = 4'000'000'000;

// Those of materials change what a diffuse renderer does not show.
void check_required_extensions(const Json& root) {
  constexpr std::array kSupported = {"KHR_draco_mesh_compression", "EXT_meshopt_compression",
                                     "KHR_mesh_quantization",      "KHR_texture_transform",
                                     "EXT_mesh_gpu_instancing",    "KHR_lights_punctual",
                                     "EXT_texture_webp",           "KHR_node_visibility"};
  for (const std::string& name : root.value("extensionsRequired", std::vector<std::string>())) {
    if (!name.starts_with("KHR_materials_") &&
        std::find(kSupported.begin(), kSupported.end(), name) == kSupported.end())
      throw Error("it requires the extension {}, which is not supported", quoted_text(name));
  }
}

std::unique_ptr<Source> read_gltf(const Path& path, Workspace& workspace) {
  GltfDocument document(path, workspace);
  check_required_extensions(document.root());
  auto source = std::make_unique<InstancedMeshes>(workspace.scratch);
  source->meshes.multiplies_colors = true;
  const GltfNodes nodes(document);
  GltfMeshReader reader(document, nodes, source->meshes);
  u64 elements = 0;
  nodes.for_each_instance(kMaxInstances, [&](const Json& node, glm::dmat4 transform) {
    if (GltfDeformation::is_skinned(document, node)) transform = glm::dmat4(1);
    for (int column = 0; column < 4; ++column) {
      if (!(glm::length(transform[column]) < 1e100))
        throw Error("a node's transform is not finite");
    }
    // A scale of 0 is how a node is hidden.
    if (glm::dmat3(transform) == glm::dmat3(0)) return;
    const GltfMesh& mesh = reader.mesh_of(node);
    if ((elements += mesh.elements) > kMaxElements)
      throw Error("its instances have over {} triangles, which is the limit", kMaxElements);
    source->place(mesh.blocks, transform);
  });
  source->meshes.source_files = document.files;
  if (source->block_count() + source->point_block_count() == 0)
    throw NoGeometry("{} has no triangles or points in its scene", path.string());
  if (GltfDocument::extension(document.root(), "KHR_lights_punctual") != nullptr)
    reader.flaws.unread.add("lights");
  reader.flaws.report(workspace.reporter, path.string());
  return source;
}

}  // namespace

std::unique_ptr<Source> open_gltf(const Path& path, Workspace& workspace) {
  try {
    return read_gltf(path, workspace);
  } catch (const CapTooSmall& cause) {
    throw CapTooSmall(path.string(), cause);
  } catch (const Error& cause) {
    if (std::string_view(cause.what()).starts_with(path.string())) throw;
    throw Error("{}: {}", path.string(), cause.what());
  } catch (const Json::exception& cause) {
    throw Error("{} is not valid glTF: {}", path.string(), json_message(cause));
  }
}

}  // namespace octavo
