#include "scenes/cameras/rigs.h"

#include <glm/gtc/quaternion.hpp>

#include "octree/format/overview.h"

namespace octavo {
namespace {

const glm::dvec3 kDefaultBackWithYUp(0.55, 0.42, 1);
// More views than this hardly change the distance that frames them all.
constexpr size_t kMostFramedViews = 256;

}  // namespace

Rig::Rig(const CameraOptions& options, const OctreeFile& file, std::optional<u32> up_axis,
         glm::uvec2 size)
    : first_(options.camera), has_target_(options.target), size_(size) {
  const u32 axis = up_axis.value_or(file.header().up_axis);
  const Box box = file.header().bulk();
  first_.up = options.up.value_or(from_y_up({0, 1, 0}, axis));
  first_.target = options.target.value_or(box.centre());
  first_.eye = options.eye.value_or(first_.target + from_y_up(kDefaultBackWithYUp, axis) *
                                                        glm::length(box.extent()));
  least_distance_ = file.header().voxel_size;
  if (!options.eye) boxes_ = coarse_boxes(file);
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

CameraList Rig::orbit(u32 count) const {
  const glm::dvec3 back = -first_.basis().forward;
  if (count > 1 && glm::length(glm::cross(back, glm::normalize(first_.up))) < 1e-9)
    throw Error(
        "an orbit cannot start straight above or below its target: all frames would be the same");
  CameraList cameras = place(count, [count, back, up = glm::normalize(first_.up)](double index) {
    return glm::angleAxis(glm::two_pi<double>() * index / count, up) * back;
  });
  // A given eye is the first one exactly, without rounding.
  if (boxes_.empty())
    cameras.at = [first = first_, turned = cameras.at](size_t index) {
      return index == 0 ? first : turned(index);
    };
  return cameras;
}

// A Fibonacci spiral.
CameraList Rig::sphere(u32 count) const {
  const glm::dvec3 right = first_.basis().right;
  const glm::dvec3 up = glm::normalize(first_.up);
  return place(count, [count, right, up](double index) {
    const double height = 1 - (2 * index + 1) / count;
    const double angle = glm::two_pi<double>() * glm::golden_ratio<double>() * index;
    return up * height +
           glm::angleAxis(angle, up) * glm::cross(right, up) * std::sqrt(1 - height * height);
  });
}

CameraList Rig::place(u32 count, const std::function<glm::dvec3(double)>& direction_at) const {
  const double first_distance = glm::distance(first_.eye, first_.target);
  const auto from = [first = first_, direction_at](size_t index, double distance) {
    Camera camera = first;
    camera.eye = camera.target + direction_at(static_cast<double>(index)) * distance;
    return camera;
  };
  double distance = boxes_.empty() ? first_distance : least_distance_;
  for (size_t at = 0; at < count && !boxes_.empty(); at += count / kMostFramedViews + 1)
    distance = std::max(distance, from(at, first_distance).framing(boxes_, size_).distance);
  return {count, [from, distance](size_t index) { return from(index, distance); }};
}

}  // namespace octavo
