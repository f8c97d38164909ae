#pragma once

#include <glm/mat3x3.hpp>

#include "octree/builder/input/source.h"

namespace octavo {

/// A point p goes to linear * p + offset.
struct Transform {
  /// The factor, if it only scales evenly, mirrors, and turns axes into axes.
  [[nodiscard]] std::optional<double> axis_aligned_scale() const;

  glm::dmat3 linear{1};
  glm::dvec3 offset{0};
};

/// The source after `transform`, with another up axis. A voxel model stays one only if its voxels
/// stay cubes along the axes, and `keeps_voxels`. Throws for a shape that would have to turn.
std::unique_ptr<Source> moved(std::unique_ptr<Source> source, const Transform& transform,
                              u32 up_axis, bool keeps_voxels);

}  // namespace octavo
