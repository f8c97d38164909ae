// Building octree files. Include <octavo/octavo.h>.
#pragma once

#include <octavo/octree.h>

#include <optional>
#include <span>

#pragma GCC visibility push(default)

namespace octavo::v1 {

/// A file, or a name such as "builtin:terrain". It is turned to the scene's up axis, scaled,
/// rotated in degrees about X, Y and Z, and then moved.
struct SceneInput {
  std::filesystem::path path;
  Vector translate{};
  Vector rotate{};
  Vector scale{1, 1, 1};
  std::optional<Axis> up{};
};

/// Colours and normals have no rows, or one for each position. Colours are sRGB: floats run to 1,
/// 16-bit numbers to 65535, and the others to 255.
struct VertexArrays {
  ArrayView positions;
  ArrayView colors{};
  ArrayView normals{};
};

struct Vertex {
  Vector position{};
  std::optional<Color> color{};
  Vector normal{};  // of any length; zero to have one estimated
};

/// The cube from `cell` to `cell` + 1.
struct Voxel {
  std::array<std::int32_t, 3> cell{};
  Color color{};
};

enum class Attributes { kNone, kColor, kColorAndNormal };

struct BuildOptions {
  std::optional<std::uint32_t> resolution{};
  std::optional<double> voxel_size{};             // overrides the resolution
  std::optional<std::array<Vector, 2>> bounds{};  // the low corner and the high one
  std::optional<Axis> up{};
  std::optional<Attributes> attributes{};
  std::optional<std::uint64_t> memory_bytes{};  // beside what the caller holds
  std::optional<unsigned> threads{};
  std::optional<std::filesystem::path> temp_directory{};
  Settings settings{};
};

/// Collects geometry, and voxelises all of it into one file. What is added is copied, to the disk
/// once it outgrows the memory cap, so add any amount in pieces of some thousands. The file appears
/// whole or not at all. After finish(), or after an exception, the builder is spent.
class Builder {
 public:
  explicit Builder(const std::filesystem::path& output, const BuildOptions& options = {},
                   const Listener& listener = {});
  Builder(Builder&& other) noexcept;
  Builder& operator=(Builder&& other) noexcept;
  ~Builder();

  /// A mesh, a point cloud or a voxel model, or a name such as "builtin:terrain". finish() reads
  /// it.
  void add_file(const std::filesystem::path& path);
  void add_input(const SceneInput& input);
  /// Each triangle has three indices into `vertices`.
  void add_mesh(std::span<const Vertex> vertices,
                std::span<const std::array<std::uint32_t, 3>> triangles);
  /// Those that are not finite are left out with a warning, as scanners write them for no return.
  void add_points(std::span<const Vertex> points);
  /// Alone, and with no resolution or voxel size, they go in voxel for voxel with exact colours.
  void add_voxels(std::span<const Voxel> voxels);

  /// As add_mesh(), block by block from the caller's own layout.
  void add_mesh_arrays(const VertexArrays& vertices, const ArrayView& triangles);
  // These two copy nothing: finish() reads the arrays, so keep them as they are until then.
  void add_point_arrays(const VertexArrays& points);
  void add_voxel_arrays(const ArrayView& cells, const ArrayView& colors);

  Octree finish();

 private:
  struct State;
  void change(const std::function<void(State&)>& work);
  std::unique_ptr<State> state_;
};

}  // namespace octavo::v1

#pragma GCC visibility pop
