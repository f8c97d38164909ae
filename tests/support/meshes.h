// Small scenes, and the octrees of them.
#pragma once

#include <map>
#include <random>

#include "octree/builder/builder.h"
#include "octree/format/octree_file.h"
#include "scenes/inputs.h"

namespace octavo::test {

class Random {
 public:
  explicit Random(u32 seed) : engine_(seed) {}
  double between(double low, double high) {
    return std::uniform_real_distribution(low, high)(engine_);
  }
  int whole(int low, int high) { return std::uniform_int_distribution(low, high)(engine_); }
  glm::dvec3 point(double low, double high) {
    return {between(low, high), between(low, high), between(low, high)};
  }
  glm::dvec3 whole_point(int low, int high) {
    return {whole(low, high), whole(low, high), whole(low, high)};
  }

 private:
  std::mt19937 engine_;
};

struct Mesh : Source {
  std::vector<Triangle> triangles;
  std::vector<Material> palette{Material{}};

  /// Later triangles get this material.
  Mesh& use(const Material& material);
  Mesh& use(u32 color);
  Mesh& add_triangle(const glm::dvec3& a, const glm::dvec3& b, const glm::dvec3& c);
  /// With texture coordinates from 0 to 1 along its sides.
  Mesh& add_quad(const glm::dvec3& corner, const glm::dvec3& u_side, const glm::dvec3& v_side);
  Mesh& add_box(const Box& box);
  /// With smooth normals.
  Mesh& add_sphere(const glm::dvec3& centre, double radius, int rings);
  /// Triangles of many sizes and colours in the cube from 0 to `side`.
  Mesh& add_litter(Random& random, int count, double side);

  [[nodiscard]] size_t block_count() const override;
  void read_block(size_t block, std::vector<Triangle>& out) const override;
  [[nodiscard]] std::vector<Material> materials() const override { return palette; }
};

BuildOptions at_resolution(u32 resolution);
/// A grid from 0 to `side` whose voxels are one unit wide.
BuildOptions in_unit_voxels(int side);

BuildRequest request_for(const Path& input, const BuildOptions& options = {});

/// Into a temporary file.
File build(Sources sources, const BuildOptions& options, const MemoryPlan& plan = {{}, {}});
File build(const Mesh& mesh, const BuildOptions& options, const MemoryPlan& plan = {{}, {}});

using VoxelKey = std::array<int, 3>;
/// Colour, normal and emission. Those that the file lacks are 0, but colour is always there.
using Voxels = std::map<VoxelKey, std::array<u32, CHANNEL_EMISSION + 1>>;

/// Verifies the file on the way.
Voxels voxels_of(const OctreeFile& file);
inline Voxels voxels_of(File file) { return voxels_of(OctreeFile(std::move(file))); }
inline glm::dvec3 corner_of(const VoxelKey& key) { return {key[0], key[1], key[2]}; }

}  // namespace octavo::test
