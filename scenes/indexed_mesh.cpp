#include "scenes/indexed_mesh.h"

#include <algorithm>
#include <utility>

#include "octree/build/builder.h"
#include "octree/error.h"
#include "octree/io/parallel.h"
#include "scenes/point_list.h"
#include "scenes/triangulate.h"

namespace octavo {
namespace {

// A read of this much costs about as much as a second system call.
constexpr size_t kGapBytes = 4096;
constexpr size_t kMaxRunBytes = size_t{256} * 1024;

// The faces around a vertex form a crease if they lean from their mean by more than about 20
// degrees.
constexpr float kLeastSmoothness = 0.94F;

// The item at each index, or a default one for kNoIndex. Items on disk are read in sorted runs.
template <typename Item>
std::vector<Item> gather(const Scratch& array, std::span<const MeshCorner> corners, size_t kind) {
  std::vector<Item> items(array.size() == 0 ? 0 : corners.size());
  std::vector<u64> order;
  u32 lowest = kNoIndex;
  u32 highest = 0;
  for (size_t at = 0; at < items.size(); ++at) {
    const u32 index = corners[at][kind];
    if (index == kNoIndex) continue;
    order.push_back(u64{index} << 32 | at);
    lowest = std::min(lowest, index);
    highest = std::max(highest, index);
  }
  const auto index_of = [&](size_t at) { return order[at] >> 32; };
  const auto item_of = [&](size_t at) -> Item& { return items[static_cast<u32>(order[at])]; };
  std::vector<Item> run;
  const auto read_run = [&](size_t begin, size_t end, u64 first, u64 last) {
    array.read_items(first * sizeof(Item), last - first + 1, run);
    for (size_t at = begin; at < end; ++at) item_of(at) = run[index_of(at) - first];
  };

  if (order.empty()) return items;
  if ((highest - lowest) * sizeof(Item) < kMaxRunBytes) {
    read_run(0, order.size(), lowest, highest);
  } else if (array.is_in_ram()) {
    for (size_t at = 0; at < order.size(); ++at) {
      array.read(index_of(at) * sizeof(Item), writable_object_bytes(item_of(at)));
    }
  } else {
    std::sort(order.begin(), order.end());
    for (size_t begin = 0, end = 1; begin < order.size(); begin = end++) {
      while (end < order.size() && (index_of(end) - index_of(end - 1)) * sizeof(Item) < kGapBytes &&
             (index_of(end) - index_of(begin)) * sizeof(Item) < kMaxRunBytes) {
        ++end;
      }
      read_run(begin, end, index_of(begin), index_of(end - 1));
    }
  }
  return items;
}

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
      std::replace(triangle.normals.begin(), triangle.normals.end(), 0U,
                   pack_normal(unit(glm::cross(b - a, c - a))));
    }
    triangle.material = 2 * head[1] + (has_colors && !multiplies_colors ? 1 : 0);
    return triangle;
  }
};

}  // namespace

void MeshVertex::set_color(const glm::dvec3& values) {
  for (size_t reading = 0; reading < colors.size(); ++reading)
    colors[reading] = RawPoint{{}, values}.cooked(Point::kColor, kWhites[reading]).value;
}

glm::vec2 finite_uv(double u, double v) {
  return std::isfinite(u + v) ? glm::clamp(glm::dvec2(u, v), -1e30, 1e30) : glm::dvec2(0);
}

void IndexedMesh::choose_color_reading(float white) {
  while (MeshVertex::kWhites.at(color_reading_) < white) ++color_reading_;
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
  pending_triangles_ += corners.size() - 2;
  if (pending_triangles_ >= kBlockTriangles) flush_faces();
}

void IndexedMesh::flush_faces() {
  if (pending_.empty()) return;
  faces_.append(pending_);
  pending_block_.size = static_cast<u32>(pending_.size());
  blocks_.push_back(std::exchange(pending_block_, {faces_.size(), 0, kNoIndex, 0}));
  pending_.clear();
  pending_triangles_ = 0;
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
  faces_.read_items(blocks_[block].position, blocks_[block].size, corners);
  for (size_t at = 0; at < corners.size(); at += faces.heads.back()[0] + 1) {
    faces.heads.push_back(corners[at]);
    corners[at].fill(kNoIndex);
  }
  return faces;
}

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

void IndexedMesh::read_block(size_t block, std::vector<Triangle>& triangles) const {
  const auto [corners, faces] = read_faces(block);
  const Gathered gathered{gather<MeshVertex>(vertices, corners, 0),
                          gather<glm::vec2>(uvs, corners, 1),
                          gather<u32>(normals, corners, 2),
                          gather<u32>(vertex_normals_, corners, 0),
                          color_reading_,
                          multiplies_colors};
  const auto add_triangle = [&](size_t first, const std::array<u32, 3>& picks,
                                const MeshCorner& head) {
    triangles.push_back(gathered.triangle(first, picks, head, face_materials[head[1]]));
  };

  std::vector<glm::dvec3> polygon;
  std::vector<std::array<u32, 3>> pieces;
  size_t first = 1;
  for (const MeshCorner& head : faces) {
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
