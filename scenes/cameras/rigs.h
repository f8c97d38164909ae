// Cameras that are placed around a model.
#pragma once

#include <vector>

#include "octree/format/octree_file.h"
#include "scenes/cameras/camera_list.h"

namespace octavo {

/// A camera as far as the user described it.
struct CameraOptions {
  Camera camera;
  std::optional<glm::dvec3> eye;
  std::optional<glm::dvec3> target;
  std::optional<glm::dvec3> up;
  // Where the camera is if it has no eye, in degrees. An angle that is given replaces the view's.
  std::optional<glm::dvec2> view;
  std::optional<double> azimuth;    // anticlockwise from the front, seen from above
  std::optional<double> elevation;  // above the horizon
  double zoom = 1;
};

/// Fills in what the options leave unset. By default, cameras look at the centre of the model's
/// bulk, from one distance at which all of the bulk is in each image.
class Rig {
 public:
  /// `known_boxes` spares it the file's coarse_boxes().
  Rig(const CameraOptions& options, const OctreeFile& file, std::optional<u32> up_axis,
      glm::uvec2 size, std::span<const Box> known_boxes = {});

  [[nodiscard]] Camera single() const;
  /// Round the up vector through the target, anticlockwise from the options' eye.
  [[nodiscard]] CameraList orbit(u32 count) const;
  /// Evenly over a sphere about the target, from top to bottom.
  [[nodiscard]] CameraList sphere(u32 count) const;

 private:
  [[nodiscard]] CameraList place(u32 count,
                                 const std::function<glm::dvec3(double)>& direction_at) const;

  Camera first_;
  std::optional<glm::dvec3> up_at_pole_;  // where the scene's up axis lies along the view
  double zoom_;
  bool has_target_;
  double least_distance_ = 0;  // for a target in front of the whole model
  glm::uvec2 size_;
  std::vector<Box> boxes_;  // empty if the eye was given
};

}  // namespace octavo
