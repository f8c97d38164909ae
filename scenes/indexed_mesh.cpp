#include "scenes/indexed_mesh.h"

#include <algorithm>

#include "scenes/triangulate.h"

namespace octavo {
namespace {

// A read of this much costs about as much as a second system call.
constexpr size_t kGapBytes = 4096;
constexpr size_t kMaxRunBytes = size_t{256} * 1024;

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

// What each corner of a block's faces refers to.
struct Gathered {
  std::vector<MeshVertex> vertices;
  std::vector<glm::vec2> uvs;
  std::vector<u32> normals;
  size_t color_reading;

  [[nodiscard]] Triangle triangle(size_t first, const std::array<u32, 3>& picks, u32 material,
                                  const Material& own) const {
    Triangle triangle;
    bool has_colors = false;
    for (size_t corner = 0; corner < 3; ++corner) {
      const size_t at = first + picks[corner];
      triangle.positions[corner] = vertices[at].position;
      if (!uvs.empty()) triangle.uvs[corner] = uvs[at];
      if (!normals.empty()) triangle.normals[corner] = normals[at];
      const u32 color = vertices[at].colors[color_reading];
      // A texture already shows what scanners bake into vertex colours as well.
      has_colors = has_colors || (color != MeshVertex::kNoColor && !own.color_map);
      triangle.colors[corner] = color != MeshVertex::kNoColor ? color : own.color;
    }
    if (!has_colors) triangle.colors.fill(kWhite);
    if (*std::min_element(triangle.normals.begin(), triangle.normals.end()) == 0)
      triangle.normals = {};
    triangle.material = 2 * material + (has_colors ? 1 : 0);
    return triangle;
  }
};

}  // namespace

void IndexedMesh::add_face(std::span<const MeshCorner> corners, u32 material) {
  pending_.push_back({static_cast<u32>(corners.size()), material, 0});
  pending_.insert(pending_.end(), corners.begin(), corners.end());
  pending_triangles_ += corners.size() - 2;
  if (pending_triangles_ >= kBlockTriangles) flush_faces();
}

void IndexedMesh::flush_faces() {
  if (pending_.empty()) return;
  faces_.append(pending_);
  block_ends_.push_back(faces_.size());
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

void IndexedMesh::read_block(size_t block, std::vector<Triangle>& triangles) const {
  std::vector<MeshCorner> corners;
  faces_.read_items(block_ends_[block],
                    (block_ends_[block + 1] - block_ends_[block]) / sizeof(MeshCorner), corners);
  std::vector<std::array<u32, 2>> faces;
  for (size_t at = 0; at < corners.size(); at += faces.back()[0] + 1) {
    faces.push_back({corners[at][0], corners[at][1]});
    corners[at].fill(kNoIndex);
  }
  const Gathered gathered{gather<MeshVertex>(vertices, corners, 0),
                          gather<glm::vec2>(uvs, corners, 1), gather<u32>(normals, corners, 2),
                          color_reading};
  const auto add_triangle = [&](size_t first, const std::array<u32, 3>& picks, u32 material) {
    triangles.push_back(gathered.triangle(first, picks, material, face_materials[material]));
  };

  std::vector<glm::dvec3> polygon;
  std::vector<std::array<u32, 3>> pieces;
  size_t first = 1;
  for (const auto& [count, material] : faces) {
    if (count == 3) {
      add_triangle(first, {0, 1, 2}, material);
    } else {
      polygon.clear();
      for (size_t at = first; at < first + count; ++at)
        polygon.push_back(gathered.vertices[at].position);
      triangulate(polygon, pieces);
      for (const auto& picks : pieces) add_triangle(first, picks, material);
    }
    first += count + 1;
  }
}

}  // namespace octavo
