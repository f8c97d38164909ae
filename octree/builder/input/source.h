// What the builder takes: streams of triangles and of points, and shapes that fill in voxels
// themselves.
#pragma once

#include <algorithm>
#include <glm/vec2.hpp>
#include <memory>
#include <optional>
#include <vector>

#include "octree/builder/input/material.h"
#include "octree/format/grid.h"

namespace octavo {

class Brick;
struct Workspace;

struct Triangle {
  std::array<glm::dvec3, 3> positions{};  // finite
  std::array<glm::vec2, 3> uvs{};         // finite; (0, 0) is the bottom left of an image
  std::array<u32, 3> normals{};           // from pack_normal(), or all 0 for the face's own
  /// sRGB with red lowest. The top byte is 255 less the alpha, for the material's cutoff.
  std::array<u32, 3> colors{kWhite, kWhite, kWhite};
  u32 material = 0;  // among its source's

  [[nodiscard]] Box bounds() const {
    return {glm::min(positions[0], glm::min(positions[1], positions[2])),
            glm::max(positions[0], glm::max(positions[1], positions[2]))};
  }
};

struct Point {
  enum Kind : u32 {
    kColor,       // averaged with the others in its voxel
    kExactColor,  // of a voxel model: kept without loss, in place of earlier ones
    kIntensity,   // the bits of a float, in any unit
    kBare
  };
  /// Why a point is left out. An importer that gives a reason also makes the position NaN.
  enum Omission : u32 { kNotFinite, kWithheld, kNoise, kClear };
  static constexpr size_t kOmissionCount = 4;

  glm::dvec3 position{0};  // left out unless it is finite
  u32 value = 0;
  /// From pack_normal(); NO_NORMAL for a voxel's faces; or 0 to have one estimated.
  u32 normal : 24 = 0;
  Kind kind : 4 = kBare;
  Omission omission : 4 = kNotFinite;
};

/// Geometry that is computed where the builder asks for it. All calls are thread-safe.
class Shape {
 public:
  virtual ~Shape() = default;

  [[nodiscard]] virtual Box bounds() const = 0;
  /// Whether it gives the brick patches. If not, its voxels are cubes.
  [[nodiscard]] virtual bool has_surface() const { return false; }
  /// The children of `cube` in which it may have voxels.
  [[nodiscard]] virtual u64 children(const Grid& grid, const Cube& cube) const {
    u64 mask = 0;
    for_each_bit(grid.children_inside(cube),
                 [&](u32 bit) { mask |= u64{voxel_bound(grid, cube.child(bit)) > 0} << bit; });
    return mask;
  }
  /// No fewer than the voxels that it has in `cube`. Returning 0 spares the builder the cube.
  [[nodiscard]] virtual u64 voxel_bound(const Grid& grid, const Cube& cube) const = 0;
  /// Adds its voxels in a cube of level 1. Those outside the grid are dropped by the brick.
  virtual void fill(const Grid& grid, const Cube& cube, Brick& brick) const = 0;
};

/// An input. The builder reads each block a few times, from several threads at once.
class Source {
 public:
  /// Blocks should be about this small: they count against the memory cap.
  static constexpr size_t kBlockTriangles = 4096;
  static constexpr size_t kBlockPoints = 16384;

  virtual ~Source() = default;

  /// Called once before the blocks are read.
  virtual void prepare(Workspace& /*workspace*/, bool /*wants_normals*/) {}

  [[nodiscard]] virtual size_t block_count() const { return 0; }
  /// Appends to `triangles`.
  virtual void read_block(size_t /*block*/, std::vector<Triangle>& /*triangles*/) const {}
  [[nodiscard]] virtual size_t point_block_count() const { return 0; }
  /// Appends to `points`.
  virtual void read_points(size_t /*block*/, std::vector<Point>& /*points*/) const {}
  /// If its points are the centres of voxels, their side.
  [[nodiscard]] virtual std::optional<double> voxel_size() const { return std::nullopt; }
  /// If its triangles are the faces of cubes on a lattice along the axes, one of those.
  [[nodiscard]] virtual std::optional<Box> first_cube() const { return std::nullopt; }
  /// The one that is usual for its format.
  [[nodiscard]] virtual u32 up_axis() const { return 1; }
  [[nodiscard]] virtual std::vector<Material> materials() const { return {Material{}}; }
  [[nodiscard]] virtual const Shape* shape() const { return nullptr; }
  /// The files that it reads beside the input itself and textures, which the output must not
  /// replace.
  [[nodiscard]] virtual std::vector<Path> files() const { return {}; }
};

/// Which of the ranges that start at `starts` holds `index`.
inline size_t range_of(std::span<const size_t> starts, size_t index) {
  return static_cast<size_t>(std::upper_bound(starts.begin(), starts.end(), index) -
                             starts.begin()) -
         1;
}

using Sources = std::vector<std::unique_ptr<Source>>;

}  // namespace octavo
