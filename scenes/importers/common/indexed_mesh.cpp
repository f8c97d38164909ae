#include "scenes/importers/common/indexed_mesh.h"

#include <algorithm>
#include <utility>

#include "octree/base/error.h"
#include "scenes/importers/common/gather.h"
#include "scenes/importers/common/point_list.h"
#include "scenes/importers/common/triangulate.h"

namespace octavo {
namespace {

// What each corner of a block's faces refers to.
struct Gathered {
  std::vector<MeshVertex> vertices;
  std::vector<glm::vec2> uvs;
  std::vector<u32> normals;
  std::vector<u32> vertex_normals;
  size_t color_reading;
  bool multiplies_colors;

  [[nodiscard]] Triangle triangle(size_t first, const std::array<u32, 3>& picks,
                                  const MeshCorner& head, const Material& own) const {
    Triangle triangle;
    bool has_colors = false;
    for (size_t corner = 0; corner < 3; ++corner) {
      const size_t at = first + picks[corner];
      triangle.positions[corner] = vertices[at].position;
      if (!uvs.empty()) triangle.uvs[corner] = uvs[at];
      if (!normals.empty()) triangle.normals[corner] = normals[at];
      if (triangle.normals[corner] == 0 && !vertex_normals.empty())
        triangle.normals[corner] = vertex_normals[at];
      const u32 color =
          head[2] != MeshVertex::kNoColor ? head[2] : vertices[at].colors[color_reading];
      // A texture already shows what scanners bake into vertex colours as well.
      has_colors =
          has_colors || (color != MeshVertex::kNoColor && (multiplies_colors || !own.color_map));
      triangle.colors[corner] = color != MeshVertex::kNoColor ? color : own.color;
    }
    if (!has_colors) triangle.colors.fill(kWhite);
    if (triangle.normals != std::array<u32, 3>{} &&
        *std::min_element(triangle.normals.begin(), triangle.normals.end()) == 0) {
      const auto& [a, b, c] = triangle.positions;
      const u32 of_face = normal_or_none(glm::cross(b - a, c - a));
      std::replace(triangle.normals.begin(), triangle.normals.end(), 0U,
                   of_face != 0 ? of_face : NO_NORMAL);
    }
    triangle.material = 2 * head[1] + (has_colors && !multiplies_colors ? 1 : 0);
    return triangle;
  }
};

}  // namespace

void MeshVertex::set_color(const glm::dvec3& values) {
  for (size_t reading = 0; reading < colors.size(); ++reading)
    colors[reading] =
        RawPoint{{}, values}.cooked(Point::kColor, ColorRange::kWhites[reading]).value;
}

glm::vec2 finite_uv(double u, double v) {
  return std::isfinite(u + v) ? glm::clamp(glm::dvec2(u, v), -1e30, 1e30) : glm::dvec2(0);
}

void IndexedMesh::choose_color_reading(float white) {
  while (ColorRange::kWhites.at(color_reading_) < white) ++color_reading_;
}

void IndexedMesh::add_points(u64 first_vertex, u64 count) {
  for (u64 done = 0; done < count; done += kBlockPoints)
    point_blocks_.emplace_back(first_vertex + done, std::min<u64>(kBlockPoints, count - done));
}

void IndexedMesh::read_points(size_t block, std::vector<Point>& points) const {
  const auto [first, count] = point_blocks_[block];
  std::vector<MeshVertex> own;
  vertices.read_items(first * sizeof(MeshVertex), count, own);
  std::vector<u32> own_normals(count);
  if (normals.size() / sizeof(u32) == vertices.size() / sizeof(MeshVertex))
    normals.read_items(first * sizeof(u32), count, own_normals);
  for (size_t at = 0; at < count; ++at) {
    const u32 color = own[at].colors[color_reading_];
    points.push_back({own[at].position, color, own_normals[at] & kWhite,
                      color != MeshVertex::kNoColor ? Point::kColor : Point::kBare});
  }
}

void IndexedMesh::add_face(std::span<const MeshCorner> corners, u32 material, u32 color) {
  if (corners.size() > kMaxFaceCorners)
    throw Error("this face has {} corners, and the limit is {}", corners.size(), kMaxFaceCorners);
  pending_.push_back({static_cast<u32>(corners.size()), material, color});
  pending_.insert(pending_.end(), corners.begin(), corners.end());
  for (const MeshCorner& corner : corners) {
    pending_block_.lowest_vertex = std::min(pending_block_.lowest_vertex, corner[0]);
    pending_block_.highest_vertex = std::max(pending_block_.highest_vertex, corner[0]);
    lacks_normals_ = lacks_normals_ || corner[2] == kNoIndex;
  }
  pending_block_.triangle_count += static_cast<u32>(corners.size() - 2);
  if (pending_block_.triangle_count >= kBlockTriangles) flush_faces();
}

void IndexedMesh::flush_faces() {
  if (pending_.empty()) return;
  faces_.append(pending_);
  pending_block_.size = static_cast<u32>(pending_.size());
  blocks_.write(blocks_.size(), object_bytes(std::exchange(pending_block_, {faces_.size()})));
  pending_.clear();
}

void IndexedMesh::regroup_if_scattered(const Scratch& array, size_t item_bytes, size_t kind,
                                       Workspace& workspace) {
  const auto indices_of = [&](size_t block) {
    const std::vector<MeshCorner> corners = read_faces(block).corners;
    std::vector<u32> indices(corners.size());
    for (size_t at = 0; at < corners.size(); ++at) indices[at] = corners[at][kind];
    return indices;
  };
  if (RegroupedArray::is_needed(array, item_bytes, block_count(), indices_of))
    regrouped_.try_emplace(&array, array, item_bytes, block_count(), indices_of, workspace);
}

void IndexedMesh::prepare(Workspace& workspace, bool wants_normals) {
  pending_.shrink_to_fit();
  regroup_if_scattered(vertices, sizeof(MeshVertex), 0, workspace);
  regroup_if_scattered(uvs, sizeof(glm::vec2), 1, workspace);
  regroup_if_scattered(normals, sizeof(u32), 2, workspace);
  if (!wants_normals || block_count() == 0 || (!lacks_normals_ && normals.size() > 0)) return;
  estimate_normals(workspace);
  regroup_if_scattered(vertex_normals_, sizeof(u32), 0, workspace);
}

// Each material has a white twin for the faces that have vertex colours. Exporters pair those with
// an arbitrary grey, which viewers ignore.
std::vector<Material> IndexedMesh::materials() const {
  std::vector<Material> materials;
  for (const Material& material : face_materials) {
    materials.insert(materials.end(), 2, material);
    materials.back().color = kWhite;
  }
  return materials;
}

IndexedMesh::Faces IndexedMesh::read_faces(size_t block) const {
  Faces faces;
  std::vector<MeshCorner>& corners = faces.corners;
  const auto place = blocks_.item<Block>(block);
  faces_.read_items(place.position, place.size, corners);
  for (size_t at = 0; at < corners.size(); at += faces.heads.back()[0] + 1) {
    faces.heads.push_back(corners[at]);
    corners[at].fill(kNoIndex);
  }
  return faces;
}

void IndexedMesh::read_block(size_t block, std::vector<Triangle>& triangles) const {
  const Faces faces = read_faces(block);
  const Gathered gathered{at_corners<MeshVertex>(vertices, 0, block, faces),
                          at_corners<glm::vec2>(uvs, 1, block, faces),
                          at_corners<u32>(normals, 2, block, faces),
                          at_corners<u32>(vertex_normals_, 0, block, faces),
                          color_reading_,
                          multiplies_colors};
  const auto add_triangle = [&](size_t first, const std::array<u32, 3>& picks,
                                const MeshCorner& head) {
    triangles.push_back(gathered.triangle(first, picks, head, face_materials[head[1]]));
  };

  std::vector<glm::dvec3> polygon;
  std::vector<std::array<u32, 3>> pieces;
  size_t first = 1;
  for (const MeshCorner& head : faces.heads) {
    const u32 count = head[0];
    if (count == 3) {
      add_triangle(first, {0, 1, 2}, head);
    } else {
      polygon.clear();
      for (size_t at = first; at < first + count; ++at)
        polygon.push_back(gathered.vertices[at].position);
      triangulate(polygon, pieces);
      for (const auto& picks : pieces) add_triangle(first, picks, head);
    }
    first += count + 1;
  }
}

}  // namespace octavo
