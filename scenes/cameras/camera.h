#pragma once

#include <glm/mat3x3.hpp>
#include <glm/vec2.hpp>
#include <optional>
#include <span>

#include "octree/base/range.h"
#include "octree/format/grid.h"

namespace octavo {

/// In the input's units. Distances along it are in lengths of `direction`.
struct WorldRay {
  glm::dvec3 origin;
  glm::dvec3 direction;
};

constexpr u32 kMaxImageSide = 16384;

/// What calibration gives. Lengths are in pixels, from the image's top left corner.
struct Lens {
  glm::uvec2 size{0};
  glm::dvec2 focal{0};  // of an orthographic camera, the pixels in a unit of length
  glm::dvec2 centre{0};
  std::array<double, 3> radial{};  // OpenCV's k1, k2 and k3
  std::array<double, 2> tangential{};

  [[nodiscard]] bool distorts() const {
    return radial != Lens{}.radial || tangential != Lens{}.tangential;
  }
  /// The same view in another number of pixels.
  [[nodiscard]] Lens resized(glm::uvec2 new_size) const;
  bool operator==(const Lens&) const = default;
};

/// In the input's own units and axes.
struct Camera {
  static constexpr double kDefaultFovDegrees = 45;
  static constexpr Range kFovDegrees{1e-9, 179};

  glm::dvec3 eye{0, 0, 1};
  glm::dvec3 target{0};
  glm::dvec3 up{0, 1, 0};
  double fov_degrees = kDefaultFovDegrees;  // vertical
  std::optional<double> ortho_height;       // makes it orthographic
  std::optional<Lens> lens;  // replaces the field of view, and decides the image's size

  bool operator==(const Camera&) const = default;

  /// Unit vectors. Throws unless the camera has a view. If `up` lies along the view, as when
  /// looking straight down, another axis takes its place.
  struct Basis {
    glm::dvec3 right;
    glm::dvec3 up;
    glm::dvec3 forward;
  };
  [[nodiscard]] Basis basis() const;

  /// Its own, or else the centred one for an image of `size`.
  [[nodiscard]] Lens lens_for(glm::uvec2 size) const;

  /// Through a point of the image, in pixels from its top left corner. Distance along it is camera
  /// Z. It ignores distortion.
  [[nodiscard]] WorldRay ray_through(glm::dvec2 point, glm::uvec2 image_size) const;

  /// How to make `boxes` fill an image of `size`, with the eye in its present direction from the
  /// target.
  struct Framing {
    double distance;
    glm::dvec3 centred_target;  // one that leaves even margins
  };
  [[nodiscard]] Framing framing(std::span<const Box> boxes, glm::uvec2 size) const;
};

/// Anticlockwise about `axis`, and exact for whole quarter turns.
glm::dmat3 rotation_about(int axis, double degrees);

/// Turns a direction given for a Y-up scene into the same one for a scene with `up_axis`.
glm::dvec3 from_y_up(const glm::dvec3& direction, u32 up_axis);

}  // namespace octavo
