#include "octree/builder/triangles/clipping.h"

#include "octree/base/color.h"

namespace octavo {
namespace {

// Gives a corner of `piece` what `whole` has at that vertex.
void interpolate(const Triangle& whole, const ClippedTriangle::Vertex& vertex, size_t corner,
                 Triangle& piece) {
  const Srgb& srgb = Srgb::tables();
  glm::vec2 uv(0);
  Float4 normal{};
  Float4 color{};
  for (size_t from = 0; from < 3; ++from) {
    const auto weight = static_cast<float>(vertex.weights[static_cast<int>(from)]);
    uv += whole.uvs[from] * weight;
    normal += unpack_normal(whole.normals[from]) * weight;
    color += (srgb.to_linear(whole.colors[from]) +
              Float4{0, 0, 0, static_cast<float>(whole.colors[from] >> 24)}) *
             weight;
  }
  piece.positions[corner] = vertex.position;
  piece.uvs[corner] = uv;
  if (whole.normals[0] != 0) piece.normals[corner] = pack_normal(normal);
  piece.colors[corner] = srgb.from_linear(color) | round_positive(color[3]) << 24;
}

}  // namespace

ClippedTriangle::ClippedTriangle(const Corners& corners, const Box& box) {
  for (size_t corner = 0; corner < 3; ++corner)
    vertices_[corner] = {corners[corner], glm::dvec3(corner == 0, corner == 1, corner == 2)};
  for (int axis = 0; axis < 3; ++axis) {
    clip(axis, box.low[axis], 1);
    clip(axis, box.high[axis], -1);
  }
}

// Sutherland and Hodgman.
void ClippedTriangle::clip(int axis, double limit, double side) {
  const auto depth = [&](const Vertex& vertex) { return (vertex.position[axis] - limit) * side; };
  const auto before = vertices();
  if (std::ranges::all_of(before, [&](const Vertex& vertex) { return depth(vertex) >= 0; })) return;
  decltype(vertices_) kept;
  count_ = 0;
  for (size_t index = 0; index < before.size() && count_ + 2 <= kept.size(); ++index) {
    const Vertex& from = before[index];
    const Vertex& to = before[(index + 1) % before.size()];
    if (depth(from) >= 0) kept[count_++] = from;
    if ((depth(from) >= 0) != (depth(to) >= 0)) {
      const double share = depth(from) / (depth(from) - depth(to));
      kept[count_] = {glm::mix(from.position, to.position, share),
                      glm::mix(from.weights, to.weights, share)};
      kept[count_++].position[axis] = limit;
    }
  }
  std::copy_n(kept.begin(), count_, vertices_.begin());
}

void move_to_grid(const Grid& grid, const std::optional<Box>& crop,
                  std::vector<Triangle>& triangles) {
  for (Triangle& triangle : triangles) move_to_grid(grid, triangle.positions);
  if (!crop) return;
  // The grid's own faces need no cut.
  constexpr double kFar = std::numeric_limits<double>::max();
  const glm::dvec3 end = grid.to_voxels(crop->high) + 2.0 * snap_distances(grid);
  const Box kept{glm::dvec3(-kFar),
                 glm::mix(glm::dvec3(kFar), end, glm::lessThan(end, glm::dvec3(grid.resolution)))};
  if (kept.high == glm::dvec3(kFar)) return;
  std::vector<Triangle> pieces;
  for (const Triangle& triangle : triangles) {
    if (kept.contains(triangle.bounds().high)) {
      pieces.push_back(triangle);
      continue;
    }
    const ClippedTriangle clipped(triangle.positions, kept);
    const auto vertices = clipped.vertices();
    for (size_t last = 2; last < vertices.size(); ++last) {
      Triangle& piece = pieces.emplace_back(triangle);
      interpolate(triangle, vertices[0], 0, piece);
      interpolate(triangle, vertices[last - 1], 1, piece);
      interpolate(triangle, vertices[last], 2, piece);
    }
  }
  triangles = std::move(pieces);
}

}  // namespace octavo
