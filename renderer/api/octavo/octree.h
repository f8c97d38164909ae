// Octree files. Include <octavo/octavo.h>.
#pragma once

#include <octavo/common.h>

#include <memory>

#pragma GCC visibility push(default)

namespace octavo::v1 {

struct Info {
  std::uint32_t format_version;
  std::uint64_t voxel_count;
  std::array<std::uint32_t, 3> resolution;
  double voxel_size;
  Vector origin;
  Axis up;
  std::uint64_t address_space_bytes;  // what a device holds when the whole file is on it
  std::uint64_t file_bytes;
};

/// An open octree file. Copies share it.
class Octree {
 public:
  /// Reads the header alone.
  explicit Octree(const std::filesystem::path& path);

  [[nodiscard]] Info info() const;
  /// Checks every stored byte and the whole structure. Throws at the first fault.
  void verify(const Listener& listener = {}) const;
  /// Writes a point for each voxel to a .ply or .xyz file.
  void export_points(const std::filesystem::path& output, const Listener& listener = {}) const;

 private:
  friend class Renderer;
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace octavo::v1

#pragma GCC visibility pop
