#include "scenes/cameras/colmap.h"

#include <fmt/format.h>

#include <algorithm>
#include <glm/gtc/quaternion.hpp>
#include <map>

#include "octree/error.h"
#include "scenes/companion_file.h"
#include "scenes/text_blocks.h"

namespace octavo {
namespace {

// The line of an image's observations can be this long.
constexpr size_t kMaxLineBytes = size_t{256} << 20;

// Where a model keeps fx, fy, cx, cy, k1, k2, p1, p2 and k3 among its parameters.
struct Model {
  std::string_view name;
  size_t parameter_count;
  std::vector<size_t> places;
};

const Model& find_model(std::string_view name) {
  static const std::array<Model, 6> kModels = {{{"simple_pinhole", 3, {0, 0, 1, 2}},
                                                {"pinhole", 4, {0, 1, 2, 3}},
                                                {"simple_radial", 4, {0, 0, 1, 2, 3}},
                                                {"radial", 5, {0, 0, 1, 2, 3, 4}},
                                                {"opencv", 8, {0, 1, 2, 3, 4, 5, 6, 7}},
                                                {"full_opencv", 12, {0, 1, 2, 3, 4, 5, 6, 7, 8}}}};
  for (const Model& model : kModels) {
    if (model.name == lower_case(name)) return model;
  }
  throw Error(
      "the camera model {} is not supported: `colmap image_undistorter` makes PINHOLE cameras of "
      "it",
      quoted_text(name));
}

std::vector<double> take_numbers(std::string_view& line, size_t count, std::string_view what) {
  std::vector<double> numbers;
  while (numbers.size() < count) {
    const auto number = take_number(line);
    if (!number) throw Error("{} needs {} numbers, and this has {}", what, count, numbers.size());
    numbers.push_back(*number);
  }
  return numbers;
}

Lens parse_lens(std::string_view line) {
  const std::string_view name = take_word(line);
  const Model& model = find_model(name);
  const std::vector<double> numbers = take_numbers(line, 2 + model.parameter_count, name);
  if (take_number(line))
    throw Error("{} needs {} numbers, and this has more", name, numbers.size());
  const auto parameters = std::span(numbers).subspan(2);
  std::array<double, 9> v{};
  for (size_t index = 0; index < model.places.size(); ++index)
    v[index] = parameters[model.places[index]];
  for (const double term : parameters.subspan(model.places.back() + 1)) {
    if (term != 0) throw Error("k4, k5 and k6 are not supported");
  }
  Lens lens = checked_lens({numbers[0], numbers[1]}, {v[0], v[1]}, {v[2], v[3]});
  lens.radial = {v[4], v[5], v[8]};
  lens.tangential = {v[6], v[7]};
  return lens;
}

// An image's observations are triples of numbers. Its own line has ten words or more, and the tenth
// is a name, so files that lost their empty lines are still clear.
bool is_observations(std::string_view line) {
  size_t count = 0;
  for (std::string_view word; !(word = take_word(line)).empty(); ++count) {
    if (word.find_first_not_of("0123456789+-.eE") != std::string_view::npos) return false;
  }
  return count % 3 == 0;
}

NamedCamera parse_image(std::string_view line, const std::map<double, Lens>& lenses) {
  const std::vector<double> n = take_numbers(line, 9, "an image");
  const auto lens = lenses.find(n[8]);
  if (lens == lenses.end()) throw Error("cameras.txt has no camera {}", n[8]);
  const glm::dquat rotation(n[1], n[2], n[3], n[4]);
  if (!(std::abs(glm::length(rotation) - 1) < 0.01))
    throw Error("the quaternion's length is not 1");
  const glm::dmat3 to_world = glm::transpose(glm::mat3_cast(glm::normalize(rotation)));
  NamedCamera named{{}, std::string(trimmed(line))};
  named.camera.eye = to_world * -glm::dvec3(n[5], n[6], n[7]);
  named.camera.target = named.camera.eye + to_world[2];
  named.camera.up = -to_world[1];
  named.camera.lens = lens->second;
  return named;
}

}  // namespace

CameraFile read_colmap(const Path& path) {
  (void)File::open(path);
  CameraFile model;
  const auto read = [&](const char* name, const std::function<void(std::string_view)>& parse) {
    const Path& found = model.files.emplace_back(
        find_companion(path.parent_path(), name).value_or(path.parent_path() / name));
    for_each_line(File::open(found), {.max_line_bytes = kMaxLineBytes}, [&](std::string_view line) {
      line = trimmed(line);
      if (!line.empty() && !line.starts_with('#')) parse(line);
    });
  };
  std::map<double, Lens> lenses;
  read("cameras.txt", [&](std::string_view line) {
    const double id = take_numbers(line, 1, "a camera")[0];
    if (!lenses.emplace(id, parse_lens(line)).second) throw Error("camera {} is there twice", id);
  });
  bool follows_image = false;
  read("images.txt", [&](std::string_view line) {
    follows_image = !follows_image || !is_observations(line);
    if (follows_image) model.cameras.push_back(parse_image(line, lenses));
  });
  std::stable_sort(model.cameras.begin(), model.cameras.end(),
                   [](const auto& a, const auto& b) { return a.name < b.name; });
  return model;
}

std::string colmap_lens(const Lens& lens) {
  const std::string pinhole = fmt::format("{} {} {} {} {} {}", lens.size.x, lens.size.y,
                                          lens.focal.x, lens.focal.y, lens.centre.x, lens.centre.y);
  if (!lens.distorts()) return "PINHOLE " + pinhole;
  const std::string opencv = fmt::format("{} {} {} {}", pinhole, lens.radial[0], lens.radial[1],
                                         fmt::join(lens.tangential, " "));
  if (lens.radial[2] == 0) return "OPENCV " + opencv;
  return fmt::format("FULL_OPENCV {} {} 0 0 0", opencv, lens.radial[2]);
}

std::string colmap_pose(const Camera& camera) {
  const auto [right, up, forward] = camera.basis();
  const glm::dmat3 to_camera = glm::transpose(glm::dmat3(right, -up, forward));
  const glm::dquat q = glm::quat_cast(to_camera);
  const glm::dvec3 t = to_camera * -camera.eye;
  return fmt::format("{} {} {} {} {} {} {}", q.w, q.x, q.y, q.z, t.x, t.y, t.z);
}

}  // namespace octavo
