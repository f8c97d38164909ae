// How an IndexedMesh gets the normals that its file lacks.
#include <utility>

#include "octree/base/io/parallel.h"
#include "octree/builder/input/source.h"
#include "octree/builder/input/workspace.h"
#include "scenes/importers/common/gather.h"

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

// What one corner adds to the normal of its vertex.
struct Share {
  u32 vertex;
  std::array<float, 4> weighted;
};

void add_shares(const Scratch& list, u64 first_vertex, std::span<Float4> sums) {
  constexpr u64 kBatch = 16384;
  std::vector<Share> shares;
  const u64 count = list.size() / sizeof(Share);
  for (u64 done = 0; done < count; done += kBatch) {
    list.read_items(done * sizeof(Share), std::min(kBatch, count - done), shares);
    for (const Share& share : shares)
      sums[share.vertex - first_vertex] += std::bit_cast<Float4>(share.weighted);
  }
}

}  // namespace

struct IndexedMesh::WeighedBlock {
  // Calls visit(vertex, what its corner adds).
  template <typename Visit>
  void for_each_corner(const Visit& visit) const {
    for (size_t at = 0; at < weighted.size(); ++at) {
      if (faces.corners[at][0] != kNoIndex) visit(faces.corners[at][0], weighted[at]);
    }
  }

  size_t block = 0;
  Faces faces;
  std::vector<Float4> weighted;
};

// Visits the blocks that use any of those vertices, in order.
void IndexedMesh::weigh_blocks(u64 first_vertex, u64 end_vertex,
                               const std::function<void(const WeighedBlock&)>& visit) const {
  std::vector<WeighedBlock> slots(pipeline_slot_count());
  size_t next = 0;
  const auto find_block = [&](size_t slot) {
    for (; next < block_count(); ++next) {
      const auto block = blocks_.item<Block>(next);
      if (block.highest_vertex >= first_vertex && block.lowest_vertex < end_vertex) break;
    }
    return (slots[slot].block = next++) < block_count();
  };
  const auto weigh = [&](size_t slot) {
    auto& [block, faces, weighted] = slots[slot];
    faces = read_faces(block);
    const std::vector<MeshVertex> corners = at_corners<MeshVertex>(vertices, 0, block, faces);
    weighted.assign(corners.size(), Float4{});
    size_t first = 1;
    for (const auto& [count, material, color] : faces.heads) {
      weigh_corners(std::span(corners).subspan(first, count), &weighted[first]);
      first += count + 1;
    }
  };
  run_pipeline(find_block, {{Stage::kParallel, weigh},
                            {Stage::kInOrder, [&](size_t slot) { visit(slots[slot]); }}});
}

// As many vertices at a time as fit. Most meshes' blocks use few of those ranges; scattered ones
// use all, so their corners are weighed once and dealt to a list for each range. Either way a sum
// is taken in the order of the faces, and does not depend on the ranges or on the threads.
void IndexedMesh::estimate_normals(Workspace& workspace) {
  const u64 count = vertices.size() / sizeof(MeshVertex);
  const u64 most = workspace.plan.cap_bytes / 6 / (sizeof(Float4) + sizeof(u32));
  workspace.reporter.begin_phase("smoothing", count, "vertices");
  std::vector<Scratch> lists;
  if (count > most && regrouped_.contains(&vertices)) {
    while (lists.size() * most < count) lists.emplace_back(workspace.scratch);
    std::vector<std::vector<Share>> dealt(lists.size());
    weigh_blocks(0, count, [&](const WeighedBlock& block) {
      block.for_each_corner([&](u32 vertex, Float4 weighted) {
        dealt[vertex / static_cast<u32>(most)].push_back(
            {vertex, std::bit_cast<std::array<float, 4>>(weighted)});
      });
      for (size_t range = 0; range < lists.size(); ++range)
        lists[range].append(std::exchange(dealt[range], {}));
    });
  }
  for (u64 first = 0; first < count; first += most) {
    std::vector<Float4> sums(std::min(most, count - first));
    if (!lists.empty()) {
      add_shares(lists[first / most], first, sums);
    } else {
      weigh_blocks(first, first + sums.size(), [&](const WeighedBlock& block) {
        block.for_each_corner([&](u32 vertex, Float4 weighted) {
          if (vertex - first < sums.size()) sums[vertex - first] += weighted;
        });
      });
    }
    std::vector<u32> packed(sums.size());
    std::transform(sums.begin(), sums.end(), packed.begin(), [](Float4 sum) {
      return std::sqrt(dot3(sum, sum)) > kLeastSmoothness * sum[3] ? pack_normal(sum) : 0;
    });
    vertex_normals_.append(packed);
    workspace.reporter.advance(sums.size());
  }
}

}  // namespace octavo
