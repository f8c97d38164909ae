#include "scenes/importers/common/instanced_meshes.h"

#include <utility>

#include "scenes/importers/common/point_list.h"

namespace octavo {
namespace {

struct Placement {
  explicit Placement(const glm::dmat4x3& transform)
      : matrix(transform), cofactors(cofactors_of(transform)) {}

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

}  // namespace

glm::dmat3 cofactors_of(const glm::dmat3& matrix) {
  return {glm::cross(matrix[1], matrix[2]), glm::cross(matrix[2], matrix[0]),
          glm::cross(matrix[0], matrix[1])};
}

void InstancedMeshes::Pieces::add(const Piece& piece, double share) {
  if ((last_share += share) > 1) {
    flush();
    starts.push_back(all.size() / sizeof(Piece));
    last_share = share;
  }
  pending.push_back(piece);
}

void InstancedMeshes::Pieces::flush() { all.append(std::exchange(pending, {})); }

std::vector<InstancedMeshes::Piece> InstancedMeshes::Pieces::in_block(size_t block) const {
  const u64 end = block + 1 < starts.size() ? starts[block + 1] : all.size() / sizeof(Piece);
  std::vector<Piece> pieces;
  all.read_items(starts[block] * sizeof(Piece), end - starts[block], pieces);
  return pieces;
}

void InstancedMeshes::place(const Mesh& mesh, const glm::dmat4x3& transform) {
  for (size_t block = mesh.first_block; block < mesh.first_block + mesh.block_count; ++block)
    triangles_.add({transform, block},
                   static_cast<double>(meshes.triangles_in(block)) / kBlockTriangles);
  for (size_t block = mesh.first_point_block;
       block < mesh.first_point_block + mesh.point_block_count; ++block)
    points_.add({transform, block}, static_cast<double>(meshes.points_in(block)) / kBlockPoints);
}

void InstancedMeshes::prepare(Workspace& workspace, bool /*wants_normals*/) {
  triangles_.flush();
  points_.flush();
  meshes.prepare(workspace, false);
}

void InstancedMeshes::read_block(size_t block, std::vector<Triangle>& triangles) const {
  std::vector<Triangle> original;
  std::optional<size_t> original_block;
  for (const Piece& piece : triangles_.in_block(block)) {
    if (std::exchange(original_block, piece.block) != piece.block) {
      original.clear();
      meshes.read_block(piece.block, original);
    }
    const Placement placement(piece.transform);
    for (Triangle triangle : original) {
      for (glm::dvec3& position : triangle.positions) position = placement.point(position);
      for (u32& normal : triangle.normals) normal = placement.normal(normal);
      triangles.push_back(triangle);
    }
  }
}

void InstancedMeshes::read_points(size_t block, std::vector<Point>& points) const {
  for (const Piece& piece : points_.in_block(block)) {
    const size_t before = points.size();
    meshes.read_points(piece.block, points);
    const Placement placement(piece.transform);
    for (Point& point : std::span(points).subspan(before)) {
      point.position = placement.point(point.position);
      point.normal = placement.normal(point.normal) & kWhite;
    }
  }
}

}  // namespace octavo
