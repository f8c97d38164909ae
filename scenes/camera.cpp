#include "scenes/camera.h"

#include <glm/trigonometric.hpp>

#include "octree/error.h"

namespace octavo {

glm::dvec3 from_y_up(const glm::dvec3& direction, u32 up_axis) {
  if (up_axis == 0) return {direction.y, -direction.x, direction.z};
  if (up_axis == 2) return {direction.x, -direction.z, direction.y};
  return direction;
}

Camera::Basis Camera::basis() const {
  const auto unit = [](const glm::dvec3& v) { return glm::normalize(v / largest(glm::abs(v))); };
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

double Camera::tan_half_fov() const { return std::tan(glm::radians(fov_degrees) / 2); }

WorldRay Camera::ray_through(glm::dvec2 point, glm::dvec2 image_size) const {
  const Basis axes = basis();
  const glm::dvec2 heights = (point - image_size / 2.0) / image_size.y;
  const glm::dvec3 aside = axes.right * heights.x - axes.up * heights.y;
  if (ortho_height) return {eye + aside * *ortho_height, axes.forward};
  return {eye, axes.forward + aside * (2 * tan_half_fov())};
}

void Camera::frame(const Box& box, u32 up_axis, double aspect) {
  constexpr double kFilledShare = 0.92;
  const double diagonal = glm::length(box.extent());
  const glm::dvec3 back = glm::normalize(from_y_up({0.55, 0.5, 1}, up_axis));
  target = box.centre();
  eye = target + back * diagonal;
  if (ortho_height) return;

  const Basis axes = basis();
  const double tangent = tan_half_fov() * kFilledShare;
  double distance = 0;
  for (int index = 0; index < 8; ++index) {
    const glm::dvec3 corner = box.corner(index) - target;
    const double off_axis = std::max(std::abs(glm::dot(corner, axes.right)) / aspect,
                                     std::abs(glm::dot(corner, axes.up)));
    distance = std::max(distance, off_axis / tangent + glm::dot(corner, back));
  }
  eye = target + back * distance;
}

}  // namespace octavo
