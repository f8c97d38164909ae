#include "scenes/cameras/transforms.h"

#include <glm/mat3x3.hpp>
#include <glm/matrix.hpp>

#include "octree/base/error.h"
#include "octree/base/text/words.h"

namespace octavo {
namespace {

// A frame's own values hide those of the file.
class Frame {
 public:
  Frame(const Json& frame, const Json& file) : frame_(frame), file_(file) {}

  [[nodiscard]] const Json* find(const char* key) const {
    for (const Json* object : {&frame_, &file_}) {
      if (object->contains(key) && !(*object)[key].is_null()) return &(*object)[key];
    }
    return nullptr;
  }
  [[nodiscard]] std::optional<double> number(const char* key) const {
    const Json* value = find(key);
    return value != nullptr ? std::optional(json_number(*value, key)) : std::nullopt;
  }
  [[nodiscard]] std::string text(const char* key) const {
    const Json* value = find(key);
    if (value != nullptr && !value->is_string()) throw Error("\"{}\" must be text", key);
    return value != nullptr ? value->get<std::string>() : "";
  }

 private:
  const Json& frame_;
  const Json& file_;
};

std::optional<double> focal_length(const Frame& frame, const char* key, const char* angle_key,
                                   double pixels) {
  if (const auto focal = frame.number(key)) return focal;
  if (const auto angle = frame.number(angle_key)) return pixels / 2 / std::tan(*angle / 2);
  return std::nullopt;
}

Lens read_lens(const Frame& frame, glm::dvec2 size) {
  if (frame.find("w") == nullptr && frame.find("cx") != nullptr)
    throw Error(R"(it has "cx" but no "w" and "h", so the size of its image is unknown)");
  size = {frame.number("w").value_or(size.x), frame.number("h").value_or(size.y)};
  const auto focal_x = focal_length(frame, "fl_x", "camera_angle_x", size.x);
  const auto focal_y = focal_length(frame, "fl_y", "camera_angle_y", size.y);
  if (!focal_x && !focal_y) throw Error(R"(it has neither "fl_x" nor "camera_angle_x")");
  Lens lens = checked_lens(
      size, {focal_x.value_or(focal_y.value_or(0)), focal_y.value_or(focal_x.value_or(0))},
      {frame.number("cx").value_or(size.x / 2), frame.number("cy").value_or(size.y / 2)});
  std::vector<double> terms;
  for (const char* key : {"k1", "k2", "k3", "k4", "p1", "p2"})
    terms.push_back(frame.number(key).value_or(0));
  if (const Json* listed = frame.find("distortion_params"))
    terms = json_numbers(*listed, "distortion_params", 6);
  if (terms[3] != 0) throw Error("\"k4\" is not supported: distortion has k1, k2, k3, p1 and p2");
  lens.radial = {terms[0], terms[1], terms[2]};
  lens.tangential = {terms[4], terms[5]};
  return lens;
}

glm::dmat4 read_matrix(const Json* rows, const char* key) {
  if (rows == nullptr || !rows->is_array() || rows->size() < 3)
    throw Error("\"{}\" must be 3 or 4 rows of 4 numbers", key);
  glm::dmat4 matrix(1);
  for (int row = 0; row < 3; ++row) {
    const auto numbers = json_numbers((*rows)[static_cast<size_t>(row)], key, 4);
    for (int column = 0; column < 4; ++column)
      matrix[column][row] = numbers[static_cast<size_t>(column)];
  }
  return matrix;
}

// nerfstudio's tools turn and scale the world that they were given, and say how. The model is in
// that earlier world.
glm::dmat4 to_original_world(const Json& transforms) {
  const Frame file(transforms, transforms);
  const Json* rows = file.find("applied_transform");
  const double scale = file.number("applied_scale").value_or(1);
  glm::dmat4 applied(scale);
  applied[3][3] = 1;
  if (rows != nullptr) applied *= read_matrix(rows, "applied_transform");
  if (!(glm::determinant(applied) > 0))
    throw Error(R"("applied_transform" with "applied_scale" is mirrored or flat)");
  return glm::inverse(applied);
}

Camera pose_of(const glm::dmat4& matrix) {
  glm::dmat3 axes = matrix;
  Camera camera;
  camera.eye = matrix[3];
  // Blender leaves an object's scale in the matrix, and it means nothing for a camera.
  for (int column = 0; column < 3; ++column) axes[column] = glm::normalize(axes[column]);
  if (!(glm::determinant(axes) > 0.9999))
    throw Error("\"transform_matrix\" is mirrored, sheared or flat, not a rotation");
  camera.target = camera.eye - axes[2];
  camera.up = axes[1];
  return camera;
}

NamedCamera read_frame(const Frame& frame, const glm::dmat4& to_world, glm::uvec2 size) {
  NamedCamera named{
      pose_of(to_world * read_matrix(frame.find("transform_matrix"), "transform_matrix")),
      frame.text("file_path")};
  const Lens lens = read_lens(frame, size);
  named.camera.lens = lens;
  const Json* fisheye = frame.find("is_fisheye");
  const std::string model =
      fisheye != nullptr && *fisheye == true ? "fisheye" : lower_case(frame.text("camera_model"));
  constexpr std::array kPerspective = {"",       "opencv",        "pinhole",    "simple_pinhole",
                                       "radial", "simple_radial", "perspective"};
  if (model == "orthophoto" && !lens.distorts()) {
    named.camera.ortho_height = lens.size.y / lens.focal.y;
  } else if (std::find(kPerspective.begin(), kPerspective.end(), model) == kPerspective.end()) {
    throw Error("the camera model {} is not supported: use OPENCV or ORTHOPHOTO",
                quoted_text(model));
  }
  return named;
}

}  // namespace

std::vector<NamedCamera> read_transforms(const Json& transforms, glm::uvec2 size) {
  const glm::dmat4 to_world = to_original_world(transforms);
  std::vector<NamedCamera> cameras;
  for (const Json& frame : transforms["frames"]) {
    try {
      cameras.push_back(read_frame(Frame(frame, transforms), to_world, size));
    } catch (const Error& cause) {
      throw Error("frame {}: {}", cameras.size(), cause.what());
    }
  }
  return cameras;
}

Json transform_matrix(const Camera& camera) {
  const auto [right, up, forward] = camera.basis();
  Json rows = Json::array();
  for (int row = 0; row < 3; ++row)
    rows.push_back({right[row], up[row], -forward[row], camera.eye[row]});
  rows.push_back({0.0, 0.0, 0.0, 1.0});
  return rows;
}

Json intrinsics_of(const Lens& lens, bool with_distortion) {
  Json keys = {{"fl_x", lens.focal.x}, {"fl_y", lens.focal.y}, {"cx", lens.centre.x},
               {"cy", lens.centre.y},  {"w", lens.size.x},     {"h", lens.size.y}};
  if (with_distortion) {
    keys.update({{"k1", lens.radial[0]},
                 {"k2", lens.radial[1]},
                 {"k3", lens.radial[2]},
                 {"p1", lens.tangential[0]},
                 {"p2", lens.tangential[1]}});
  }
  return keys;
}

}  // namespace octavo
