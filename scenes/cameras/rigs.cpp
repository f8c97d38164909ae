#include "scenes/cameras/rigs.h"

#include <glm/gtc/quaternion.hpp>

#include "octree/overview.h"

namespace octavo {
namespace {

const glm::dvec3 kDefaultBackWithYUp(0.55, 0.42, 1);
// More views than this hardly change the distance that frames them all.
constexpr size_t kMostFramedViews = 256;

}  // namespace

Rig::Rig(const CameraWish& wish, const OctreeFile& file, std::optional<u32> up_axis,
         glm::uvec2 size)
    : first_(wish.camera), has_target_(wish.target), size_(size) {
  const u32 axis = up_axis.value_or(file.header().up_axis);
  const Box box = file.header().grid().box();
  first_.up = wish.up.value_or(from_y_up({0, 1, 0}, axis));
  first_.target = wish.target.value_or(box.centre());
  first_.eye = wish.eye.value_or(first_.target +
                                 from_y_up(kDefaultBackWithYUp, axis) * glm::length(box.extent()));
  least_distance_ = file.header().voxel_size;
  if (!wish.eye) boxes_ = coarse_boxes(file);
}

Camera Rig::single() const {
  if (boxes_.empty()) return first_;
  Camera camera = first_;
  const glm::dvec3 back = -camera.basis().forward;
  if (!has_target_) camera.target = camera.framing(boxes_, size_).centred_target;
  camera.eye += camera.target - first_.target;
  camera.eye =
      camera.target + back * std::max(camera.framing(boxes_, size_).distance, least_distance_);
  return camera;
}

std::vector<Camera> Rig::orbit(u32 count) const {
  const glm::dvec3 back = -first_.basis().forward;
  if (count > 1 && glm::length(glm::cross(back, glm::normalize(first_.up))) < 1e-9)
    throw Error(
        "an orbit cannot start straight above or below its target: all frames would be the same");
  std::vector<glm::dvec3> directions(count);
  for (u32 index = 0; index < count; ++index) {
    directions[index] =
        glm::angleAxis(glm::two_pi<double>() * index / count, glm::normalize(first_.up)) * back;
  }
  std::vector<Camera> cameras = place(directions);
  if (boxes_.empty()) cameras[0] = first_;  // without rounding
  return cameras;
}

// A Fibonacci spiral.
std::vector<Camera> Rig::sphere(u32 count) const {
  const glm::dvec3 right = first_.basis().right;
  const glm::dvec3 up = glm::normalize(first_.up);
  std::vector<glm::dvec3> directions(count);
  for (u32 index = 0; index < count; ++index) {
    const double height = 1 - (2.0 * index + 1) / count;
    const double angle = glm::two_pi<double>() * glm::golden_ratio<double>() * index;
    directions[index] = up * height + glm::angleAxis(angle, up) * glm::cross(right, up) *
                                          std::sqrt(1 - height * height);
  }
  return place(directions);
}

std::vector<Camera> Rig::place(std::span<const glm::dvec3> directions) const {
  const double first_distance = glm::distance(first_.eye, first_.target);
  const auto from = [&](const glm::dvec3& direction, double distance) {
    Camera camera = first_;
    camera.eye = camera.target + direction * distance;
    return camera;
  };
  double distance = boxes_.empty() ? first_distance : least_distance_;
  for (size_t at = 0; at < directions.size() && !boxes_.empty();
       at += directions.size() / kMostFramedViews + 1) {
    distance =
        std::max(distance, from(directions[at], first_distance).framing(boxes_, size_).distance);
  }
  std::vector<Camera> cameras;
  cameras.reserve(directions.size());
  for (const glm::dvec3& direction : directions) cameras.push_back(from(direction, distance));
  return cameras;
}

}  // namespace octavo
