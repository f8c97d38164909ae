#include <glm/matrix.hpp>

#include "octree/error.h"
#include "scenes/gltf/instances.h"
#include "scenes/gltf/mesh_reader.h"
#include "scenes/importers.h"
#include "scenes/point_list.h"
#include "scenes/words.h"

namespace octavo {
namespace {

constexpr u64 kMaxInstances = 4'000'000;
constexpr u64 kMaxElements = 4'000'000'000;

// Each mesh is stored once, and transformed as its instances are read.
class GltfSource : public Source {
 public:
  explicit GltfSource(ScratchSpace& space) : meshes(space) { meshes.multiplies_colors = true; }

  void place(const MeshBlocks& blocks, const glm::dmat4& transform) {
    instances_.push_back({transform, blocks.first, blocks.first_points});
    first_blocks_.push_back(first_blocks_.back() + blocks.count);
    first_point_blocks_.push_back(first_point_blocks_.back() + blocks.point_count);
  }

  [[nodiscard]] size_t block_count() const override { return first_blocks_.back(); }
  [[nodiscard]] size_t point_block_count() const override { return first_point_blocks_.back(); }
  [[nodiscard]] std::vector<Material> materials() const override { return meshes.materials(); }
  [[nodiscard]] std::vector<Path> files() const override { return meshes.files(); }

  void read_block(size_t block, std::vector<Triangle>& triangles) const override {
    const size_t index = range_of(first_blocks_, block);
    const size_t before = triangles.size();
    meshes.read_block(instances_[index].first_block + block - first_blocks_[index], triangles);
    const Placement placement(instances_[index].transform);
    for (Triangle& triangle : std::span(triangles).subspan(before)) {
      for (glm::dvec3& position : triangle.positions) position = placement.point(position);
      for (u32& normal : triangle.normals) normal = placement.normal(normal);
    }
  }

  void read_points(size_t block, std::vector<Point>& points) const override {
    const size_t index = range_of(first_point_blocks_, block);
    const size_t before = points.size();
    meshes.read_points(instances_[index].first_point_block + block - first_point_blocks_[index],
                       points);
    const Placement placement(instances_[index].transform);
    for (Point& point : std::span(points).subspan(before)) {
      point.position = placement.point(point.position);
      point.normal = placement.normal(point.normal) & kWhite;
    }
  }

  IndexedMesh meshes;

 private:
  struct Instance {
    glm::dmat4x3 transform;
    size_t first_block;
    size_t first_point_block;
  };

  // Normals take the cofactors, which a flattening transform has too.
  struct Placement {
    explicit Placement(const glm::dmat4x3& m)
        : matrix(m),
          cofactors(glm::cross(m[1], m[2]), glm::cross(m[2], m[0]), glm::cross(m[0], m[1])) {}

    [[nodiscard]] glm::dvec3 point(const glm::dvec3& position) const {
      return matrix * glm::dvec4(position, 1);
    }
    [[nodiscard]] u32 normal(u32 packed) const {
      if (packed == 0 || cofactors == glm::dmat3(1)) return packed;
      const Float4 own = unpack_normal(packed);
      const u32 turned = normal_or_none(cofactors * glm::dvec3(own[0], own[1], own[2]));
      return turned != 0 ? turned : NO_NORMAL;
    }

    glm::dmat4x3 matrix;
    glm::dmat3 cofactors;
  };

  std::vector<Instance> instances_;
  std::vector<size_t> first_blocks_{0};
  std::vector<size_t> first_point_blocks_{0};
};

// Those of materials change what a diffuse renderer does not show.
void check_required_extensions(const Json& root) {
  constexpr std::array kSupported = {"KHR_draco_mesh_compression", "EXT_meshopt_compression",
                                     "KHR_mesh_quantization",      "KHR_texture_transform",
                                     "EXT_mesh_gpu_instancing",    "KHR_lights_punctual"};
  for (const std::string& name : root.value("extensionsRequired", std::vector<std::string>())) {
    if (!name.starts_with("KHR_materials_") &&
        std::find(kSupported.begin(), kSupported.end(), name) == kSupported.end())
      throw Error("it requires the extension {}, which is not supported", quoted_text(name));
  }
}

std::unique_ptr<Source> read_gltf(const Path& path, Workspace& workspace) {
  constexpr u64 kBytesPerInstance = u64{3} * 128;  // while the lists grow
  GltfDocument document(path, workspace);
  check_required_extensions(document.root());
  auto source = std::make_unique<GltfSource>(workspace.scratch);
  GltfMeshReader reader(document, workspace.plan, source->meshes);
  u64 instances = 0;
  for_each_gltf_instance(document, kMaxInstances,
                         [&](const Json&, const glm::dmat4&) { ++instances; });
  workspace.plan.expect_room(instances * kBytesPerInstance, "its list of instances");
  u64 elements = 0;
  for_each_gltf_instance(
      document, kMaxInstances, [&](const Json& mesh, const glm::dmat4& transform) {
        for (int column = 0; column < 4; ++column) {
          if (!(glm::length(transform[column]) < 1e100))
            throw Error("a node's transform is not finite");
        }
        // A scale of 0 is how a node is hidden.
        if (glm::dmat3(transform) == glm::dmat3(0)) return;
        const MeshBlocks& blocks = reader.blocks_of(mesh);
        if ((elements += blocks.elements) > kMaxElements)
          throw Error("its instances have over {} triangles, which is the limit", kMaxElements);
        source->place(blocks, transform);
      });
  source->meshes.source_files = document.files;
  if (source->block_count() + source->point_block_count() == 0)
    throw NoGeometry("{} has no triangles or points in its scene", path.string());
  reader.skipped.report(workspace.reporter, path.string(), "primitives skipped");
  reader.lost_textures.report(workspace.reporter, path.string(), "textures left out");
  return source;
}

}  // namespace

std::unique_ptr<Source> open_gltf(const Path& path, Workspace& workspace) {
  try {
    return read_gltf(path, workspace);
  } catch (const Error& cause) {
    if (std::string_view(cause.what()).starts_with(path.string())) throw;
    throw Error("{}: {}", path.string(), cause.what());
  } catch (const Json::exception& cause) {
    throw Error("{} is not valid glTF: {}", path.string(), json_message(cause));
  }
}

}  // namespace octavo
