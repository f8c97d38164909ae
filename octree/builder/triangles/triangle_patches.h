#pragma once

#include "octree/builder/surface/patch.h"
#include "octree/builder/triangles/grid_fit.h"

namespace octavo {

/// A triangle as a brick's surface takes it: in floats, from the brick's corner.
class TrianglePatches {
 public:
  /// `area_vector` is the cross product of the edges.
  TrianglePatches(const Corners& corners, const glm::dvec3& area_vector, bool is_flat);

  /// There is one, unless floats cannot hold its corners well enough: then it is cut to the brick
  /// first. They stay until the thread's next call.
  [[nodiscard]] std::span<const Patch> in(const Cube& brick) const;

 private:
  const Corners& corners_;
  glm::dvec3 normal_{0};
  float area_;
  std::array<u32, 3> edge_keys_{};
  bool is_flat_;
};

}  // namespace octavo
