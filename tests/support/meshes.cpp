#include "tests/support/meshes.h"

#include <numbers>

#include "octree/base/color.h"
#include "octree/format/tree_walk.h"
#include "octree/format/verify.h"

namespace octavo::test {

Mesh& Mesh::use(const Material& material) {
  palette.push_back(material);
  return *this;
}

Mesh& Mesh::use(u32 color) {
  palette.emplace_back().color = color;
  return *this;
}

Mesh& Mesh::add_triangle(const glm::dvec3& a, const glm::dvec3& b, const glm::dvec3& c) {
  Triangle& triangle = triangles.emplace_back();
  triangle.positions = {a, b, c};
  triangle.material = static_cast<u32>(palette.size() - 1);
  return *this;
}

Mesh& Mesh::add_quad(const glm::dvec3& corner, const glm::dvec3& u_side, const glm::dvec3& v_side) {
  add_triangle(corner, corner + u_side, corner + u_side + v_side).triangles.back().uvs = {
      {{0, 0}, {1, 0}, {1, 1}}};
  add_triangle(corner, corner + u_side + v_side, corner + v_side).triangles.back().uvs = {
      {{0, 0}, {1, 1}, {0, 1}}};
  return *this;
}

Mesh& Mesh::add_box(const Box& box) {
  box.for_each_triangle(
      [&](const Corners& corners) { add_triangle(corners[0], corners[1], corners[2]); });
  return *this;
}

Mesh& Mesh::add_sphere(const glm::dvec3& centre, double radius, int rings) {
  const auto direction = [&](int ring, int step) {
    const double down = std::numbers::pi * ring / rings;
    const double around = std::numbers::pi * (step % (2 * rings)) / rings;
    return glm::dvec3(std::sin(down) * std::cos(around), std::cos(down),
                      std::sin(down) * std::sin(around));
  };
  const auto add = [&](const Corners& directions) {
    add_triangle(centre + radius * directions[0], centre + radius * directions[1],
                 centre + radius * directions[2]);
    for (size_t corner = 0; corner < 3; ++corner) {
      const glm::vec3 normal = directions[corner];
      triangles.back().normals[corner] = pack_normal(Float4{normal.x, normal.y, normal.z, 0});
    }
  };
  for (int ring = 0; ring < rings; ++ring) {
    for (int step = 0; step < 2 * rings; ++step) {
      add({direction(ring, step), direction(ring, step + 1), direction(ring + 1, step + 1)});
      add({direction(ring, step), direction(ring + 1, step + 1), direction(ring + 1, step)});
    }
  }
  return *this;
}

Mesh& Mesh::add_litter(Random& random, int count, double side) {
  for (int index = 0; index < count; ++index) {
    const glm::dvec3 centre = random.point(0, side);
    const double size = side * std::exp2(random.between(-9, -1.5));
    const auto corner = [&] { return glm::clamp(centre + random.point(-size, size), 0.0, side); };
    const Corners corners = {corner(), corner(), corner()};
    add_triangle(corners[0], corners[1], corners[2]);
    for (u32& color : triangles.back().colors) color = static_cast<u32>(random.whole(0, kWhite));
  }
  return *this;
}

size_t Mesh::block_count() const { return divide_up(triangles.size(), kBlockTriangles); }

void Mesh::read_block(size_t block, std::vector<Triangle>& out) const {
  const auto rest = std::span(triangles).subspan(block * kBlockTriangles);
  const auto part = rest.first(std::min(rest.size(), kBlockTriangles));
  out.insert(out.end(), part.begin(), part.end());
}

BuildRequest request_for(const Path& input, const BuildOptions& options) {
  BuildRequest request;
  request.inputs = {input};
  request.options = options;
  return request;
}

BuildOptions at_resolution(u32 resolution) {
  BuildOptions options;
  options.resolution = resolution;
  return options;
}

BuildOptions in_unit_voxels(int side) {
  BuildOptions options = at_resolution(static_cast<u32>(side));
  options.bounds = Box{glm::dvec3(0), glm::dvec3(side)};
  return options;
}

File build(Sources sources, const BuildOptions& options, const MemoryPlan& plan) {
  const Path folder = std::filesystem::temp_directory_path();
  Reporter silent;
  Workspace workspace(plan, folder, silent);
  File file = File::temporary(folder);
  build_octree(SourceSet(std::move(sources)), options, workspace, file, folder);
  return file;
}

File build(const Mesh& mesh, const BuildOptions& options, const MemoryPlan& plan) {
  Sources sources;
  sources.push_back(std::make_unique<Mesh>(mesh));
  return build(std::move(sources), options, plan);
}

Voxels voxels_of(const OctreeFile& file) {
  Reporter silent;
  verify(file, silent);
  Voxels voxels;
  for_each_leaf(file, [&](const Leaf& leaf) {
    for_each_bit(leaf.mask, [&](u32 bit) {
      const glm::ivec3 at = leaf.corner + child_coordinates(bit);
      auto& values = voxels[{at.x, at.y, at.z}];
      for (u32 channel = 0; channel < values.size(); ++channel) {
        if (channel == CHANNEL_COLOR || file.header().has(channel))
          values[channel] = leaf.attributes.value(bit, channel);
      }
    });
  });
  return voxels;
}

}  // namespace octavo::test
