#include "scenes/cameras/camera.h"

#include <algorithm>
#include <glm/trigonometric.hpp>

#include "octree/base/error.h"

namespace octavo {

glm::dmat3 rotation_about(int axis, double degrees) {
  const double angle = glm::radians(std::fmod(degrees, 360));
  glm::dvec2 turned(std::cos(angle), std::sin(angle));
  if (std::fmod(degrees, 90) == 0) turned = glm::round(turned);
  const int first = (axis + 1) % 3;
  const int second = (axis + 2) % 3;
  glm::dmat3 rotation(1);
  rotation[first][first] = rotation[second][second] = turned.x;
  rotation[first][second] = turned.y;
  rotation[second][first] = -turned.y;
  return rotation;
}

glm::dvec3 from_y_up(const glm::dvec3& direction, u32 up_axis) {
  if (up_axis == 0) return {direction.y, -direction.x, direction.z};
  if (up_axis == 2) return {direction.x, -direction.z, direction.y};
  return direction;
}

Camera::Basis Camera::basis() const {
  const auto unit = [](const glm::dvec3& v) { return glm::normalize(v / largest(glm::abs(v))); };
  if (!std::isfinite(glm::dot(target - eye + up, glm::dvec3(1))))
    throw Error("the camera's eye, target and up vector must be finite");
  kFovDegrees.expect(fov_degrees, "fov");
  if (ortho_height && !(*ortho_height > 0))
    throw Error("an orthographic view needs a height above 0");
  if (eye == target) throw Error("the camera's eye and target are the same point");
  if (up == glm::dvec3(0)) throw Error("the camera's up vector has no length");
  const glm::dvec3 forward = unit(target - eye);
  glm::dvec3 right = glm::cross(forward, unit(up));
  if (glm::length(right) < 1e-9) {
    right =
        glm::cross(forward, from_y_up({0, 0, -1}, static_cast<u32>(largest_axis(glm::abs(up)))));
  }
  right = glm::normalize(right);
  return {right, glm::cross(right, forward), forward};
}

Lens Lens::resized(glm::uvec2 new_size) const {
  const glm::dvec2 scale = glm::dvec2(new_size) / glm::dvec2(size);
  return {new_size, focal * scale, centre * scale, radial, tangential};
}

Lens Camera::lens_for(glm::uvec2 size) const {
  if (lens) return *lens;
  const double height = ortho_height.value_or(2 * std::tan(glm::radians(fov_degrees) / 2));
  return {size, glm::dvec2(size.y / height), glm::dvec2(size) / 2.0, {}, {}};
}

WorldRay Camera::ray_through(glm::dvec2 point, glm::uvec2 image_size) const {
  const Basis axes = basis();
  const Lens own = lens_for(image_size);
  const glm::dvec2 offset = (point - own.centre) / own.focal;
  const glm::dvec3 aside = axes.right * offset.x - axes.up * offset.y;
  return ortho_height ? WorldRay{eye + aside, axes.forward} : WorldRay{eye, axes.forward + aside};
}

Camera::Framing Camera::framing(std::span<const Box> boxes, glm::uvec2 size) const {
  constexpr double kFilledShare = 0.92;
  const Basis axes = basis();
  const auto reach = [&](const glm::dvec3& along) {
    double most = -std::numeric_limits<double>::infinity();
    for (const Box& box : boxes)
      most = std::max(most, glm::dot(box.centre() - target, along) +
                                glm::dot(box.extent(), glm::abs(along)) / 2);
    return most;
  };
  if (ortho_height)
    return {reach(-axes.forward) + 0.1 * (reach(axes.forward) + reach(-axes.forward)), target};
  const Lens own = lens_for(size);
  const glm::dvec2 depth_per_offset = own.focal / (glm::dvec2(own.size) / 2.0 * kFilledShare);
  Framing result{0, target};
  for (const auto& [aside, slope] :
       {std::pair(axes.right, depth_per_offset.x), std::pair(axes.up, depth_per_offset.y)}) {
    const double for_one_edge = reach(aside * slope - axes.forward);
    const double for_the_other = reach(aside * -slope - axes.forward);
    result.distance = std::max({result.distance, for_one_edge, for_the_other});
    result.centred_target += aside * ((for_one_edge - for_the_other) / 2 / slope);
  }
  return result;
}

}  // namespace octavo
