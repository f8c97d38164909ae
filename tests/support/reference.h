// The oracles: plain doubles, and nothing shared with the code under test. All is in voxel units.
#pragma once

#include <set>

#include "scenes/cameras/camera.h"
#include "tests/support/meshes.h"

namespace octavo::test {

/// The voxels of a cubic grid whose box, from `low` to `high` past their corner, a triangle
/// touches.
std::set<VoxelKey> reference_voxelise(const std::vector<Triangle>& triangles, int side, double low,
                                      double high);

/// Tests rays against every voxel.
class ReferenceTracer {
 public:
  explicit ReferenceTracer(const Voxels& voxels);

  /// The distance to the first voxel, each grown by `margin` on every side, or infinity.
  [[nodiscard]] double distance(const WorldRay& ray, double margin) const;

  /// Whether `found` (infinity for a miss) is what the ray gives with voxels that are off by up to
  /// `tolerance`, so that only a ray that passes that near an edge can have another answer.
  [[nodiscard]] bool allows(const WorldRay& ray, double found, double tolerance) const {
    return found >= distance(ray, tolerance) && found <= distance(ray, -tolerance);
  }

 private:
  // Only so that a ray need not look at all of them.
  struct Cluster {
    Box box;
    std::vector<glm::dvec3> corners;
  };
  std::map<VoxelKey, Cluster> clusters_;
};

/// The depth of each pixel's centre, from testing its ray against every triangle. A miss has 0.
std::vector<double> reference_depths(const std::vector<Triangle>& triangles, const Camera& camera,
                                     glm::uvec2 size);

/// When the ray enters the box, or infinity. Without speed on an axis, the box is half-open there.
double entry_distance(const WorldRay& ray, const Box& box);

/// How near an edge the kernels may differ from the reference, after a ray has gone `length`
/// voxels.
inline double edge_tolerance(double length) { return 0x1p-14 + length * 0x1p-20; }

}  // namespace octavo::test
