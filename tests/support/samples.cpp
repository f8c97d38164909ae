#include "tests/support/samples.h"

#include <bit>
#include <cmath>
#include <fstream>
#include <glm/gtc/type_precision.hpp>
#include <utility>

#include "octree/base/error.h"
#include "scenes/importers/las/las_header.h"
#include "scenes/importers/las/laszip.h"

namespace octavo::test {
namespace {

using Short = std::uint16_t;
using Face = std::array<u32, 3>;

constexpr u32 kHeight = 128;

glm::vec3 position(u32 index, u32 side) {
  const glm::vec2 at = glm::uvec2(index % side, index / side);
  const float jitter = static_cast<float>(index * 2654435761U >> 24) / 1024;
  return {at + jitter, 64 + 60 * std::sin(at.x / 150) * std::cos(at.y / 190)};
}

glm::u8vec3 color(const glm::vec3& at) {
  return glm::uvec3(2 * at.z, 160, static_cast<u32>(at.x + at.y) / 8 % 256);
}

std::ofstream create(const Path& path) {
  std::ofstream out(path, std::ios::binary);
  out.exceptions(std::ios::failbit | std::ios::badbit);
  return out;
}

template <typename Visit>
void for_each_point(u32 side, const Visit& visit) {
  for (u32 index = 0; index < side * side; ++index) visit(position(index, side));
}

u32 face_count(u32 side) { return 2 * (side - 1) * (side - 1); }

template <typename Visit>
void for_each_face(u32 side, const Visit& visit) {
  for (u32 index = 0; index < side * (side - 1); ++index) {
    if (index % side == side - 1) continue;
    visit(Face{index, index + 1, index + side});
    visit(Face{index + 1, index + side + 1, index + side});
  }
}

std::string text(const glm::vec3& at) {
  return fmt::format("{:.3f} {:.3f} {:.3f}", at.x, at.y, at.z);
}

void write_las(const Path& path, u32 side) {
  auto out = create(path);
  out << las_header(side * side, {500'000, 4'000'000, 0});
  for_each_point(side, [&](const glm::vec3& at) {
    out << packed(glm::ivec3(at * 1000.0F), u64{0}, glm::u16vec3(color(at)) * Short{257});
  });
}

void write_laz(const Path& path, u32 side) {
  const Path las = Path(path).concat(".las");
  write_las(las, side);
  compress_las(las, path);
  std::filesystem::remove(las);
}

void write_ply_points(const Path& path, u32 side) {
  auto out = create(path);
  out << ply_header("binary_little_endian", u64{side} * side, kPlyColors);
  for_each_point(side, [&](const glm::vec3& at) { out << packed(at, color(at)); });
}

void write_xyz(const Path& path, u32 side) {
  auto out = create(path);
  for_each_point(side, [&](const glm::vec3& at) {
    const glm::ivec3 bytes = color(at);
    out << fmt::format("{} {} {} {}\n", text(at), bytes.r, bytes.g, bytes.b);
  });
}

void write_obj(const Path& path, u32 side) {
  auto out = create(path);
  for_each_point(side, [&](const glm::vec3& at) { out << "v " << text(at) << '\n'; });
  for_each_face(side, [&](const Face& face) {
    out << fmt::format("f {} {} {}\n", face[0] + 1, face[1] + 1, face[2] + 1);
  });
}

template <bool kIsText>
void write_ply_mesh(const Path& path, u32 side) {
  auto out = create(path);
  out << ply_header(
      kIsText ? "ascii" : "binary_little_endian", u64{side} * side,
      fmt::format("element face {}\nproperty list uchar int vertex_indices\n", face_count(side)));
  for_each_point(side,
                 [&](const glm::vec3& at) { out << (kIsText ? text(at) + '\n' : packed(at)); });
  for_each_face(side, [&](const Face& face) {
    out << (kIsText ? fmt::format("3 {} {} {}\n", face[0], face[1], face[2]) : packed(u8{3}, face));
  });
}

void write_stl(const Path& path, u32 side) {
  auto out = create(path);
  out << std::string(80, ' ') << packed(face_count(side));
  for_each_face(side, [&](const Face& face) {
    out << packed(glm::vec3(0), position(face[0], side), position(face[1], side),
                  position(face[2], side), Short{0});
  });
}

void write_text_stl(const Path& path, u32 side) {
  auto out = create(path);
  out << "solid hills\n";
  for_each_face(side, [&](const Face& face) {
    out << "facet normal 0 0 0\nouter loop\n";
    for (const u32 corner : face) out << "vertex " << text(position(corner, side)) << '\n';
    out << "endloop\nendfacet\n";
  });
  out << "endsolid hills\n";
}

void write_glb(const Path& path, u32 side) {
  const u32 vertex_bytes = 12 * side * side;
  const u32 index_bytes = 12 * face_count(side);
  std::string json = fmt::format(
      R"({{"asset":{{"version":"2.0"}},"scenes":[{{"nodes":[0]}}],"nodes":[{{"mesh":0}}],
"meshes":[{{"primitives":[{{"attributes":{{"POSITION":0}},"indices":1}}]}}],
"accessors":[{{"bufferView":0,"componentType":5126,"count":{0},"type":"VEC3"}},
{{"bufferView":1,"componentType":5125,"count":{1},"type":"SCALAR"}}],
"bufferViews":[{{"buffer":0,"byteLength":{2}}},{{"buffer":0,"byteOffset":{2},"byteLength":{3}}}],
"buffers":[{{"byteLength":{4}}}]}})",
      side * side, 3 * face_count(side), vertex_bytes, index_bytes, vertex_bytes + index_bytes);
  json.resize((json.size() + 3) / 4 * 4, ' ');
  const auto json_bytes = static_cast<u32>(json.size());
  auto out = create(path);
  out << "glTF" << packed(2, 28 + json_bytes + vertex_bytes + index_bytes, json_bytes) << "JSON"
      << json << packed(vertex_bytes + index_bytes) << std::string("BIN\0", 4);
  for_each_point(side, [&](const glm::vec3& at) { out << packed(at); });
  for_each_face(side, [&](const Face& face) { out << packed(face); });
}

// Equal tiles, each a model of its own.
void write_vox(const Path& path, u32 side) {
  const u32 tile = std::min(side, 256U);
  const u32 across = side / tile;
  std::string voxels = packed(tile * tile);
  for_each_point(tile,
                 [&](const glm::vec3& at) { voxels += packed(glm::u8vec3(at), color(at).r); });
  const std::string model =
      vox_chunk("SIZE", packed(tile, tile, kHeight)) + vox_chunk("XYZI", voxels);
  std::string group = packed(1, 0, across * across);
  std::string nodes;
  for (u32 index = 0; index < across * across; ++index) {
    const u32 node = 2 + 2 * index;
    const std::string shift = fmt::format("{} {} 0", index % across * tile, index / across * tile);
    group += packed(node);
    nodes += vox_chunk("nTRN", packed(node, 0, node + 1, -1, 0, 1, 1, 2, '_', 't',
                                      static_cast<u32>(shift.size())) +
                                   shift);
    nodes += vox_chunk("nSHP", packed(node + 1, 0, 1, index, 0));
  }
  nodes = vox_chunk("nTRN", packed(0, 0, 1, -1, 0, 1, 0)) + vox_chunk("nGRP", group) + nodes;
  auto out = create(path);
  out << vox_header(model.size() * across * across + nodes.size());
  for (u32 index = 0; index < across * across; ++index) out << model;
  out << nodes;
}

void write_binvox(const Path& path, u32 side) {
  auto out = create(path);
  out << fmt::format("#binvox 1\ndim {0} {0} {1}\ntranslate 0 0 0\nscale 1\ndata\n", side, kHeight);
  for_each_point(side, [&](const glm::vec3& at) {
    const auto below = static_cast<u8>(at.z);
    out << packed(u8{0}, below, u8{1}, u8{1}, u8{0}, static_cast<u8>(kHeight - 1 - below));
  });
}

// A flat floor. Children are written before their parent.
class OocWriter {
 public:
  OocWriter(const Path& path, u32 side)
      : nodes_(create(Path(path).concat("nodes"))),
        data_(create(Path(path).concat("data"))),
        side_(side) {
    data_ << std::string(32, '\0');
    nodes_ << node({0, 0}, std::bit_ceil(side));
    create(path) << fmt::format("#octreeheader 1\ngridlength {}\nn_nodes {}\nn_data {}\nEND\n",
                                std::bit_ceil(side), node_count_ + 1, data_count_);
  }

 private:
  std::string node(glm::uvec2 corner, u32 size) {
    std::string offsets(8, '\xFF');
    if (size == 1) {
      data_ << packed(u64{0}, glm::vec3(1, 0.5, 0), glm::vec3(0, 0, 1));
      return packed(data_count_++, u64{0}) + offsets;
    }
    std::string children;
    char count = 0;
    for (u32 octant = 0; octant < 4; ++octant) {
      const glm::uvec2 child = corner + glm::uvec2(octant & 1, octant >> 1) * (size / 2);
      if (std::max(child.x, child.y) >= side_) continue;
      children += node(child, size / 2);
      offsets[octant] = count++;
    }
    nodes_ << children;
    return packed(u64{0}, std::exchange(node_count_, node_count_ + static_cast<u8>(count))) +
           offsets;
  }

  std::ofstream nodes_;
  std::ofstream data_;
  u32 side_;
  u64 node_count_ = 0;
  u64 data_count_ = 1;
};

}  // namespace

std::string ply_header(std::string_view format, u64 vertices, std::string_view rest) {
  return fmt::format(
      "ply\nformat {} 1.0\nelement vertex {}\nproperty float x\nproperty float y\n"
      "property float z\n{}end_header\n",
      format, vertices, rest);
}

std::string las_header(u32 count, const glm::dvec3& origin) {
  std::string header(227, '\0');
  const auto put = [&](size_t at, const std::string& bytes) {
    header.replace(at, bytes.size(), bytes);
  };
  put(0, "LASF");
  put(24, "\1\2");
  put(94, packed(Short{227}, 227, 0, u8{2}, Short{26}, count));
  put(131, packed(glm::dvec3(0.001), origin));
  return header;
}

std::string vox_chunk(const std::string& name, const std::string& content) {
  return name + packed(static_cast<u32>(content.size()), 0) + content;
}

std::string vox_header(u64 chunk_bytes) {
  return "VOX " + packed(150) + "MAIN" + packed(0, static_cast<u32>(chunk_bytes));
}

void compress_las(const Path& las, const Path& laz) {
  const auto call = [](const char* name, auto... arguments) {
    if (call_laszip(name, arguments...) != 0) throw Error("{} failed", name);
  };
  void* reader = nullptr;
  void* writer = nullptr;
  void* header = nullptr;
  void* point = nullptr;
  int is_compressed = 0;
  call("laszip_create", &reader);
  call("laszip_create", &writer);
  call("laszip_open_reader", reader, las.c_str(), &is_compressed);
  call("laszip_get_header_pointer", reader, &header);
  call("laszip_get_point_pointer", reader, &point);
  call("laszip_set_header", writer, header);
  call("laszip_open_writer", writer, laz.c_str(), 1);
  Reporter silent;
  for (u64 left = LasHeader(File::open(las), silent).count; left > 0; --left) {
    call("laszip_read_point", reader);
    call("laszip_set_point", writer, point);
    call("laszip_write_point", writer);
  }
  call("laszip_close_writer", writer);
  call("laszip_close_reader", reader);
  call("laszip_destroy", writer);
  call("laszip_destroy", reader);
}

const std::vector<Sample>& samples() {
  static const std::vector<Sample> all = {{"points.las", 26, write_las},
                                          {"points.laz", 26, write_laz},  // before it is compressed
                                          {"points.ply", 15, write_ply_points},
                                          {"points.xyz", 36, write_xyz},
                                          {"mesh.obj", 78, write_obj},
                                          {"mesh.ply", 38, write_ply_mesh<false>},
                                          {"text.ply", 76, write_ply_mesh<true>},
                                          {"mesh.stl", 100, write_stl},
                                          {"text.stl", 280, write_text_stl},
                                          {"mesh.glb", 36, write_glb},
                                          {"voxels.vox", 4, write_vox},
                                          {"voxels.binvox", 6, write_binvox},
                                          {"voxels.octree", 64, [](const Path& path, u32 side) {
                                             const OocWriter writer(path, side);
                                           }}};
  return all;
}

}  // namespace octavo::test
