// How an IndexedMesh gets the normals that its file lacks.
#include "octree/build/builder.h"
#include "octree/io/parallel.h"
#include "scenes/gather.h"

namespace octavo {
namespace {

// The faces around a vertex form a crease if they lean from their mean by more than about 20
// degrees.
constexpr float kLeastSmoothness = 0.94F;

// Of no length if `v` has none.
Float4 unit(const glm::dvec3& v) {
  const double length = glm::length(v);
  const glm::vec3 scaled = std::isnormal(length) ? v * (1 / length) : glm::dvec3(0);
  return Float4{scaled.x, scaled.y, scaled.z, 0};
}

// A face's normal for each of its corners, with a 1 in the fourth lane, times a weight that grows
// with the corner's angle. How the surface was cut into faces then matters little.
void weigh_corners(std::span<const MeshVertex> face, Float4* weighted) {
  glm::dvec3 area(0);
  for (size_t at = 2; at < face.size(); ++at)
    area +=
        glm::cross(face[at - 1].position - face[0].position, face[at].position - face[0].position);
  const Float4 normal = unit(area);
  if (dot3(normal, normal) == 0) return;
  Float4 before = unit(face[0].position - face.back().position);
  for (size_t at = 0; at < face.size(); ++at) {
    const Float4 after = unit(face[at + 1 < face.size() ? at + 1 : 0].position - face[at].position);
    weighted[at] = (normal + Float4{0, 0, 0, 1}) * std::sqrt(dot3(before + after, before + after));
    before = after;
  }
}

}  // namespace

// In the order of the faces, so the sums do not depend on the range or on the threads.
void IndexedMesh::sum_normals(u32 first_vertex, std::span<Float4> sums) const {
  struct Slot {
    size_t block = 0;
    Faces faces;
    std::vector<Float4> weighted;
  };
  std::vector<Slot> slots(pipeline_slot_count());
  size_t next = 0;
  const auto find_block = [&](size_t slot) {
    while (next < blocks_.size() && (blocks_[next].highest_vertex < first_vertex ||
                                     blocks_[next].lowest_vertex >= first_vertex + sums.size()))
      ++next;
    return (slots[slot].block = next++) < blocks_.size();
  };
  const auto weigh = [&](size_t slot) {
    auto& [block, faces, weighted] = slots[slot];
    faces = read_faces(block);
    const std::vector<MeshVertex> corners = gather<MeshVertex>(vertices, faces.corners, 0);
    weighted.assign(corners.size(), Float4{});
    size_t first = 1;
    for (const auto& [count, material, color] : faces.heads) {
      weigh_corners(std::span(corners).subspan(first, count), &weighted[first]);
      first += count + 1;
    }
  };
  const auto add_up = [&](size_t slot) {
    for (size_t at = 0; at < slots[slot].weighted.size(); ++at) {
      const u32 index = slots[slot].faces.corners[at][0] - first_vertex;
      if (index < sums.size()) sums[index] += slots[slot].weighted[at];
    }
  };
  run_pipeline(find_block, {{Stage::kParallel, weigh}, {Stage::kInOrder, add_up}});
}

// As many vertices at a time as fit. Most meshes' blocks use few of those ranges.
void IndexedMesh::estimate_normals(Workspace& workspace) {
  if (blocks_.empty() || (!lacks_normals_ && normals.size() > 0)) return;
  const u64 count = vertices.size() / sizeof(MeshVertex);
  const u64 most = workspace.plan.cap_bytes / 6 / (sizeof(Float4) + sizeof(u32));
  workspace.reporter.begin_phase("smoothing", count, "vertices");
  for (u64 first = 0; first < count; first += most) {
    std::vector<Float4> sums(std::min(most, count - first));
    sum_normals(static_cast<u32>(first), sums);
    std::vector<u32> packed(sums.size());
    std::transform(sums.begin(), sums.end(), packed.begin(), [](Float4 sum) {
      return std::sqrt(dot3(sum, sum)) > kLeastSmoothness * sum[3] ? pack_normal(sum) : 0;
    });
    vertex_normals_.append(packed);
    workspace.reporter.advance(sums.size());
  }
}

}  // namespace octavo
