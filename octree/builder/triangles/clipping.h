#pragma once

#include "octree/builder/input/source.h"
#include "octree/builder/triangles/grid_fit.h"

namespace octavo {

/// The sum of a triangle's areas as seen along the three axes. Over a voxel's face, it is the
/// number of voxels that it touches on average.
inline double shadow_area_of(const glm::dvec3& a, const glm::dvec3& b, const glm::dvec3& c) {
  return glm::dot(glm::abs(glm::cross(b - a, c - a)), glm::dvec3(0.5));
}

/// The part of a triangle that lies in a box, as a convex polygon.
class ClippedTriangle {
 public:
  struct Vertex {
    glm::dvec3 position;
    glm::dvec3 weights;  // of the triangle's corners
  };

  ClippedTriangle(const Corners& corners, const Box& box);

  [[nodiscard]] std::span<const Vertex> vertices() const {
    return std::span(vertices_).first(count_);
  }

 private:
  void clip(int axis, double limit, double side);

  std::array<Vertex, 12> vertices_;  // three corners, one more for each side, and spare
  size_t count_ = 3;
};

/// Moves triangles into voxel units. A grid has whole voxels, and may reach past the upper faces of
/// `crop`: what lies beyond those is cut off.
void move_to_grid(const Grid& grid, const std::optional<Box>& crop,
                  std::vector<Triangle>& triangles);

}  // namespace octavo
