#include "scenes/cameras/rigs.h"

#include <glm/gtc/quaternion.hpp>

#include "octree/format/overview.h"

namespace octavo {
namespace {

const glm::dvec3 kDefaultBackWithYUp(0.55, 0.42, 1);
// More views than this hardly change the distance that frames them all.
constexpr size_t kMostFramedViews = 256;

// As a lens does: the camera stays where it is.
Camera zoomed(Camera camera, double zoom) {
  if (zoom == 1) return camera;
  if (camera.lens) camera.lens->focal *= zoom;
  if (camera.ortho_height) *camera.ortho_height /= zoom;
  camera.fov_degrees =
      std::min(2 * glm::degrees(std::atan(std::tan(glm::radians(camera.fov_degrees) / 2) / zoom)),
               Camera::kFovDegrees.most);
  return camera;
}

// From the height at which things look their best, flat land is a thin strip. So the view rises as
// the model gets flatter.
double default_elevation(const Box& box, u32 up_axis, double usual) {
  constexpr double kOverLand = 45;
  constexpr double kTall = 0.2;  // its height over its narrower side
  constexpr double kFlat = 0.08;
  const glm::dvec3 extent = box.extent();
  const auto up = static_cast<int>(up_axis);
  const double tallness = extent[up] / std::min(extent[(up + 1) % 3], extent[(up + 2) % 3]);
  return tallness < kTall
             ? glm::mix(kOverLand, usual, std::max(tallness - kFlat, 0.0) / (kTall - kFlat))
             : usual;
}

// Turns +Z to the direction from the target to the eye, with Y up. Nothing for the usual view.
std::optional<glm::dmat3> turn_of(const CameraOptions& options, const Box& box, u32 up_axis) {
  const glm::dvec3 back = glm::normalize(kDefaultBackWithYUp);
  const glm::dvec2 usual = glm::degrees(glm::dvec2(std::atan2(back.x, back.z), std::asin(back.y)));
  glm::dvec2 angles =
      options.view.value_or(glm::dvec2(usual.x, default_elevation(box, up_axis, usual.y)));
  angles = {options.azimuth.value_or(angles.x), options.elevation.value_or(angles.y)};
  if (angles == usual) return std::nullopt;
  return rotation_about(1, angles.x) * rotation_about(0, -angles.y);
}

}  // namespace

Rig::Rig(const CameraOptions& options, const OctreeFile& file, std::optional<u32> up_axis,
         glm::uvec2 size, std::span<const Box> known_boxes)
    : first_(options.camera), zoom_(options.zoom), has_target_(options.target), size_(size) {
  const u32 axis = up_axis.value_or(file.header().up_axis);
  const Box box = file.header().bulk();
  first_.up = options.up.value_or(from_y_up({0, 1, 0}, axis));
  first_.target = options.target.value_or(box.centre());
  const std::optional<glm::dmat3> turn = turn_of(options, box, axis);
  const glm::dvec3 back = turn ? (*turn)[2] : kDefaultBackWithYUp;
  first_.eye =
      options.eye.value_or(first_.target + from_y_up(back, axis) * glm::length(box.extent()));
  if (turn && std::abs(back.y) == 1 && !options.up && !options.eye)
    up_at_pole_ = from_y_up((*turn)[1], axis);
  least_distance_ = file.header().voxel_size;
  if (options.eye) return;
  boxes_.assign(known_boxes.begin(), known_boxes.end());
  if (boxes_.empty()) boxes_ = coarse_boxes(file);
}

Camera Rig::single() const {
  if (boxes_.empty()) return zoomed(first_, zoom_);
  Camera camera = first_;
  camera.up = up_at_pole_.value_or(camera.up);
  const glm::dvec3 back = -camera.basis().forward;
  if (!has_target_) camera.target = camera.framing(boxes_, size_).centred_target;
  camera.eye += camera.target - first_.target;
  camera.eye =
      camera.target + back * std::max(camera.framing(boxes_, size_).distance, least_distance_);
  return zoomed(camera, zoom_);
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
    cameras.at = [first = zoomed(first_, zoom_), turned = cameras.at](size_t index) {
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
  return {count, [from, distance, zoom = zoom_](size_t index) {
            return zoomed(from(index, distance), zoom);
          }};
}

}  // namespace octavo
