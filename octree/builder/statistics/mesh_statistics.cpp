#include "octree/builder/statistics/mesh_statistics.h"

#include "octree/base/io/parallel.h"
#include "octree/builder/statistics/position_sample.h"

namespace octavo {

Footprint::Footprint(const Corners& corners) : count(1) {
  const auto& [a, b, c] = corners;
  shadow_area = shadow_area_of(a, b, c);
  length = glm::dot(glm::max(a, glm::max(b, c)) - glm::min(a, glm::min(b, c)), glm::dvec3(1));
}

Footprint::Footprint(const Corners& corners, const Box& box) {
  const ClippedTriangle inside(corners, box);
  const auto vertices = inside.vertices();
  if (vertices.empty()) return;
  Box around;
  for (size_t at = 0; at < vertices.size(); ++at) {
    around.add(vertices[at].position);
    if (at >= 2)
      shadow_area +=
          shadow_area_of(vertices[0].position, vertices[at - 1].position, vertices[at].position);
  }
  length = glm::dot(around.extent(), glm::dvec3(1));
  count = 1;
}

MeshStatistics::MeshStatistics(const SourceSet& sources, const std::optional<Box>& crop,
                               Reporter& reporter)
    : is_material_used(sources.materials().size()) {
  struct Tallies {
    Box bounds;
    u32 up_axis = 0;
    size_t count = 0;
    Footprint footprint;
    std::vector<u32> materials;
    PositionSample::Candidates candidates;
  };
  std::vector<Tallies> slots(pipeline_slot_count());
  PositionSample positions;

  const auto measure = [&](size_t slot, size_t block, std::span<const Triangle> triangles) {
    Tallies own;
    own.up_axis = sources.up_axis_of_block(block);
    own.count = triangles.size();
    // In a large mesh, one corner of each triangle reaches most vertices, for a third of the time.
    const size_t sampled_corners = triangles.size() < Source::kBlockTriangles / 2 ? 3 : 1;
    for (const Triangle& triangle : triangles) {
      own.bounds.add(triangle.bounds());
      own.footprint.add(crop ? Footprint(triangle.positions, *crop)
                             : Footprint(triangle.positions));
      if (own.materials.empty() || own.materials.back() != triangle.material)
        own.materials.push_back(triangle.material);
      for (const glm::dvec3& position : std::span(triangle.positions).first(sampled_corners))
        positions.offer({position}, own.candidates);
    }
    slots[slot] = std::move(own);
  };
  const auto add_up = [&](size_t slot) {
    Tallies own = std::move(slots[slot]);
    bounds_by_up_axis[own.up_axis].add(own.bounds);
    triangle_count += own.count;
    for (const u32 material : own.materials) is_material_used[material] = true;
    own.footprint.add(footprint_before_block.back());
    footprint_before_block.push_back(own.footprint);
    positions.add(own.candidates);
  };
  scan_triangles(sources, "measuring", reporter, measure, add_up);
  sample = positions.finish();
  for (const auto& source : sources.sources()) {
    if (const Shape* shape = source->shape())
      bounds_by_up_axis[source->up_axis()].add(shape->bounds());
  }
  for (const Box& part : bounds_by_up_axis) bounds.add(part);
}

}  // namespace octavo
