#include "scenes/cameras/colmap.h"

#include <fmt/format.h>

#include <algorithm>
#include <glm/gtc/quaternion.hpp>
#include <map>

#include "octree/base/error.h"
#include "octree/base/io/companion_file.h"
#include "octree/base/io/file_reader.h"
#include "octree/base/text/text_blocks.h"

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

// From the width, the height and the model's parameters.
Lens lens_of(const Model& model, std::span<const double> numbers) {
  const auto parameters = numbers.subspan(2);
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

Lens parse_lens(std::string_view line) {
  const std::string_view name = take_word(line);
  const Model& model = find_model(name);
  const std::vector<double> numbers = take_numbers(line, 2 + model.parameter_count, name);
  if (take_number(line))
    throw Error("{} needs {} numbers, and this has more", name, numbers.size());
  return lens_of(model, numbers);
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

class ModelReader {
 public:
  void read_text_cameras(const File& file) {
    for_each_row(file, [&](std::string_view line) {
      const double id = take_numbers(line, 1, "a camera")[0];
      add_lens(id, parse_lens(line));
    });
  }

  void read_text_images(const File& file) {
    bool follows_image = false;
    for_each_row(file, [&](std::string_view line) {
      follows_image = !follows_image || !is_observations(line);
      if (!follows_image) return;
      const std::vector<double> n = take_numbers(line, 9, "an image");
      add_image({n[1], n[2], n[3], n[4], n[5], n[6], n[7]}, n[8], std::string(trimmed(line)));
    });
  }

  void read_binary_cameras(const File& file) {
    // By their numbers in COLMAP.
    constexpr std::array kNames = {"SIMPLE_PINHOLE",
                                   "PINHOLE",
                                   "SIMPLE_RADIAL",
                                   "RADIAL",
                                   "OPENCV",
                                   "OPENCV_FISHEYE",
                                   "FULL_OPENCV",
                                   "FOV",
                                   "SIMPLE_RADIAL_FISHEYE",
                                   "RADIAL_FISHEYE",
                                   "THIN_PRISM_FISHEYE"};
    for_each_record(file, [&](FileReader& reader) {
      const auto [id, number] = reader.take<std::array<u32, 2>>();
      const Model& model =
          find_model(number < kNames.size() ? kNames[number] : std::to_string(number));
      std::vector<double> numbers;
      while (numbers.size() < 2 + model.parameter_count)
        numbers.push_back(numbers.size() < 2 ? static_cast<double>(reader.take<u64>())
                                             : take_finite(reader));
      add_lens(id, lens_of(model, numbers));
    });
  }

  void read_binary_images(const File& file) {
    constexpr u64 kObservationBytes = 24;
    for_each_record(file, [&](FileReader& reader) {
      reader.position += sizeof(u32);  // its identifier
      Pose pose{};
      for (double& number : pose) number = take_finite(reader);
      const u32 lens = reader.take<u32>();
      std::string name;
      for (char letter = 0; (letter = reader.take<char>()) != 0;) name += letter;
      const u64 observations = reader.take<u64>();
      reader.expect(observations, kObservationBytes, "observations");
      reader.position += observations * kObservationBytes;
      add_image(pose, lens, std::move(name));
    });
  }

  std::vector<NamedCamera> cameras;

 private:
  using Pose = std::array<double, 7>;  // a quaternion with W first, and a translation

  static void for_each_row(const File& file, const std::function<void(std::string_view)>& parse) {
    for_each_line(file, {.max_line_bytes = kMaxLineBytes}, [&](std::string_view line) {
      line = trimmed(line);
      if (!line.empty() && !line.starts_with('#')) parse(line);
    });
  }

  static void for_each_record(const File& file, const std::function<void(FileReader&)>& read) {
    FileReader reader(file);
    const u64 count = reader.take<u64>();
    reader.expect(count, 1, "records");
    for (u64 index = 0; index < count; ++index) {
      try {
        read(reader);
      } catch (const Error& cause) {
        throw Error("{}: record {}: {}", file.name(), index, cause.what());
      }
    }
  }

  static double take_finite(FileReader& reader) {
    const auto number = reader.take<double>();
    if (!std::isfinite(number)) throw Error("a number is not finite");
    return number;
  }

  void add_lens(double id, const Lens& lens) {
    if (!lenses_.emplace(id, lens).second) throw Error("camera {} is there twice", id);
  }

  void add_image(const Pose& pose, double lens_id, std::string name) {
    const auto lens = lenses_.find(lens_id);
    if (lens == lenses_.end()) throw Error("the model has no camera {}", lens_id);
    const glm::dquat rotation(pose[0], pose[1], pose[2], pose[3]);
    if (!(std::abs(glm::length(rotation) - 1) < 0.01))
      throw Error("the quaternion's length is not 1");
    const glm::dmat3 to_world = glm::transpose(glm::mat3_cast(glm::normalize(rotation)));
    Camera& camera = cameras.emplace_back(NamedCamera{{}, std::move(name)}).camera;
    camera.eye = to_world * -glm::dvec3(pose[4], pose[5], pose[6]);
    camera.target = camera.eye + to_world[2];
    camera.up = -to_world[1];
    camera.lens = lens->second;
  }

  std::map<double, Lens> lenses_;
};

}  // namespace

CameraFile read_colmap(const Path& path) {
  (void)File::open(path);
  std::vector<Path> files;
  const auto open = [&](const std::string& stem) {
    const std::string name = stem + extension_of(path);
    return File::open(files.emplace_back(
        find_companion(path.parent_path(), name).value_or(path.parent_path() / name)));
  };
  ModelReader reader;
  if (extension_of(path) == ".bin") {
    reader.read_binary_cameras(open("cameras"));
    reader.read_binary_images(open("images"));
  } else {
    reader.read_text_cameras(open("cameras"));
    reader.read_text_images(open("images"));
  }
  std::ranges::stable_sort(reader.cameras, {}, &NamedCamera::name);
  return {CameraList(std::move(reader.cameras)), files};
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
