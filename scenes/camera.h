#pragma once

#include <glm/vec2.hpp>
#include <optional>

#include "octree/grid.h"

namespace octavo {

/// In the input's units. Distances along it are in lengths of `direction`.
struct WorldRay {
  glm::dvec3 origin;
  glm::dvec3 direction;
};

/// In the input's own units and axes.
struct Camera {
  static constexpr double kDefaultFovDegrees = 45;

  glm::dvec3 eye{0, 0, 1};
  glm::dvec3 target{0};
  glm::dvec3 up{0, 1, 0};
  double fov_degrees = kDefaultFovDegrees;  // vertical
  std::optional<double> ortho_height;       // makes it orthographic

  /// Unit vectors. Throws if the eye is on the target. If `up` lies along the view, as when looking
  /// straight down, another axis takes its place.
  struct Basis {
    glm::dvec3 right;
    glm::dvec3 up;
    glm::dvec3 forward;
  };
  [[nodiscard]] Basis basis() const;

  /// Half the image's height at a depth of 1, for a perspective camera.
  [[nodiscard]] double tan_half_fov() const;

  /// Through a point of the image, in pixels from its top left corner. Distance along it is camera
  /// Z.
  [[nodiscard]] WorldRay ray_through(glm::dvec2 point, glm::dvec2 image_size) const;

  /// Moves the eye and the target so that `box` fills an image of `aspect` (width over height).
  void frame(const Box& box, u32 up_axis, double aspect);
};

/// Turns a direction given for a Y-up scene into the same one for a scene with `up_axis`.
glm::dvec3 from_y_up(const glm::dvec3& direction, u32 up_axis);

}  // namespace octavo
