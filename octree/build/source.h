// What the builder takes: streams of triangles, and shapes that fill in voxels themselves.
#pragma once

#include <glm/vec2.hpp>
#include <memory>
#include <optional>
#include <vector>

#include "octree/grid.h"
#include "octree/io/file.h"

namespace octavo {

class Brick;
struct Workspace;

constexpr u32 kWhite = 0xFFFFFF;

struct TextureMap {
  Path file;
  glm::vec2 scale{1};
  glm::vec2 offset{0};
  bool repeats = true;
};

struct Material {
  u32 color = DEFAULT_COLOR;  // sRGB, red lowest; multiplies the texture and the vertex colours
  glm::vec3 emission{0};      // linear
  std::optional<TextureMap> color_map;
  /// Cuts the surface away where it is under one half. Without it, the colour map's alpha does.
  std::optional<TextureMap> alpha_map;
};

struct Triangle {
  std::array<glm::dvec3, 3> positions{};  // finite
  std::array<glm::vec2, 3> uvs{};         // finite; (0, 0) is the bottom left of an image
  std::array<u32, 3> normals{};           // from pack_normal(), or all 0 for the face's own
  std::array<u32, 3> colors{kWhite, kWhite, kWhite};
  u32 material = 0;  // among its source's

  [[nodiscard]] Box bounds() const {
    return {glm::min(positions[0], glm::min(positions[1], positions[2])),
            glm::max(positions[0], glm::max(positions[1], positions[2]))};
  }
};

/// Geometry that is computed where the builder asks for it. All calls are thread-safe.
class Shape {
 public:
  virtual ~Shape() = default;

  [[nodiscard]] virtual Box bounds() const = 0;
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

  virtual ~Source() = default;

  /// Called once before the blocks are read, if the octree is to have normals.
  virtual void estimate_normals(Workspace& /*workspace*/) {}

  [[nodiscard]] virtual size_t block_count() const { return 0; }
  /// Appends to `triangles`.
  virtual void read_block(size_t /*block*/, std::vector<Triangle>& /*triangles*/) const {}
  [[nodiscard]] virtual std::vector<Material> materials() const { return {Material{}}; }
  [[nodiscard]] virtual const Shape* shape() const { return nullptr; }
  /// The files that it reads, textures aside, which the output must not replace.
  [[nodiscard]] virtual std::vector<Path> files() const { return {}; }
};

using Sources = std::vector<std::unique_ptr<Source>>;

}  // namespace octavo
