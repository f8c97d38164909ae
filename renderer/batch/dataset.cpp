#include "renderer/batch/dataset.h"

#include <map>
#include <set>

#include "octree/overview.h"
#include "scenes/cameras/colmap.h"
#include "scenes/cameras/transforms.h"

namespace octavo {
namespace {

constexpr size_t kMaxNameBytes = 180;
constexpr u32 kSeedPoints = 100'000;
constexpr size_t kFramesPerTestFrame = 8;

std::string with_slashes(std::string name) {
  std::replace(name.begin(), name.end(), '\\', '/');
  return name;
}

// Only letters, digits, dashes, underscores and inner dots are left, so a name is never a path. The
// bytes of other alphabets stay.
std::string safe_name(std::string name) {
  constexpr std::array kImageExtensions = {".png", ".jpg",  ".jpeg", ".exr",
                                           ".tif", ".tiff", ".bmp",  ".webp"};
  const std::string extension = extension_of(name);
  if (std::find(kImageExtensions.begin(), kImageExtensions.end(), extension) !=
      kImageExtensions.end())
    name.resize(name.size() - extension.size());
  for (char& letter : name) {
    const auto byte = static_cast<u8>(letter);
    if (byte < 128 && std::isalnum(byte) == 0 && letter != '-' && letter != '.') letter = '_';
  }
  name.erase(0, name.find_first_not_of("._-"));
  // As JSON will have it: bytes that are not UTF-8 are replaced.
  return name.size() <= kMaxNameBytes ? Json::parse(json_text(name)).get<std::string>() : "";
}

// Folders that all names share are dropped. Letter case does not tell names apart on every system.
void give_safe_names(std::vector<NamedCamera>& frames) {
  std::string shared = with_slashes(frames[0].name);
  for (NamedCamera& frame : frames) {
    frame.name = with_slashes(std::move(frame.name));
    shared.erase(
        std::mismatch(shared.begin(), shared.end(), frame.name.begin(), frame.name.end()).first,
        shared.end());
  }
  const size_t folder_length = shared.rfind('/') + 1;
  const size_t digits = std::max<size_t>(std::to_string(frames.size() - 1).size(), 5);
  std::set<std::string> taken;
  for (size_t index = 0; index < frames.size(); ++index) {
    std::string& name = frames[index].name;
    name = safe_name(name.substr(folder_length));
    if (name.empty()) name = fmt::format("frame_{:0{}}", index, digits);
    while (!taken.insert(lower_case(name)).second) name += fmt::format("_{}", index);
  }
}

// An object whose last member lists frames, one on each line. No more than one of them is a tree
// in memory at a time.
std::string with_frames(const Json& members, size_t count,
                        const std::function<Json(size_t)>& frame_at) {
  std::string text = json_text(members);
  text.resize(text.rfind("\n}"));
  text += ",\n  \"frames\": [";
  for (size_t index = 0; index < count; ++index) {
    const Json frame = frame_at(index);
    if (frame.is_null()) continue;
    text += text.back() == '[' ? "\n    " : ",\n    ";
    text += json_text(frame, -1);
    text.pop_back();
  }
  return text + "\n  ]\n}\n";
}

bool shares_lens(const std::vector<NamedCamera>& frames) {
  return std::all_of(frames.begin(), frames.end(),
                     [&](const auto& frame) { return frame.camera.lens == frames[0].camera.lens; });
}

void expect_photos(const Dataset& dataset, std::string_view layout) {
  if (dataset.layers[0].layer != Layer::kColor)
    throw Error("the {} layout needs shaded images", layout);
  if (dataset.frames[0].camera.ortho_height)
    throw Error("the {} layout has no orthographic cameras", layout);
}

}  // namespace

Dataset::Dataset(std::vector<NamedCamera> cameras, std::vector<LayerFile> frame_layers,
                 glm::uvec2 size)
    : frames(std::move(cameras)), layers(std::move(frame_layers)) {
  for (NamedCamera& frame : frames) {
    frame.camera.lens = frame.camera.lens_for(size);
    if (frame.camera.ortho_height.has_value() != frames[0].camera.ortho_height.has_value())
      throw Error("the cameras of a batch are all orthographic, or none is");
  }
  give_safe_names(frames);
}

std::string Dataset::pattern_of(const LayerFile& layer) {
  return fmt::format("{}/*.{}", layer.layer == Layer::kColor ? "images" : name_of(layer.layer),
                     extension_of(layer.format));
}

std::string Dataset::path_of(std::string pattern, std::string_view name) {
  const size_t star = pattern.find('*');
  return star == std::string::npos ? pattern : pattern.replace(star, 1, name);
}

void Dataset::prepare(ImageSettings& settings) const {
  prepare_for(layers, settings);
  settings.size = {};
  for (const NamedCamera& frame : frames) {
    settings.size = glm::max(settings.size, lens_of(frame).size);
    settings.has_distortion = settings.has_distortion || lens_of(frame).distorts();
  }
}

Dataset::Description Dataset::nerfstudio() const {
  return {
      "transforms.json", [this] {
        const bool distorts = std::any_of(frames.begin(), frames.end(), [](const auto& frame) {
          return lens_of(frame).distorts();
        });
        const bool is_shared = shares_lens(frames);
        Json members = {{"camera_model", frames[0].camera.ortho_height ? "ORTHOPHOTO" : "OPENCV"}};
        if (is_shared) members.update(intrinsics_of(lens_of(frames[0]), distorts));
        for (const LayerFile& layer : layers) {
          if (layer.layer == Layer::kNormal)
            members["normal_convention"] = "world axes, facing the camera";
          if (layer.layer != Layer::kDepth) continue;
          members["depth_convention"] =
              "camera Z of the ray through the pixel's centre, 0 for a miss";
          members["depth_unit_scale_factor"] =
              layer.format == Format::kPng ? 1 / layer.depth_scale : 1;
        }
        return with_frames(members, frames.size(), [&](size_t index) {
          Json frame;
          for (const LayerFile& layer : layers) {
            const std::string key = layer.layer == Layer::kColor
                                        ? "file_path"
                                        : fmt::format("{}_file_path", name_of(layer.layer));
            frame[key] = path_of(pattern_of(layer), frames[index].name);
          }
          if (!is_shared) frame.update(intrinsics_of(lens_of(frames[index]), distorts));
          frame["transform_matrix"] = transform_matrix(frames[index].camera);
          return frame;
        });
      }};
}

std::vector<Dataset::Description> Dataset::blender() const {
  expect_photos(*this, "blender");
  const Lens lens = lens_of(frames[0]);
  const glm::dvec2 off_centre = glm::abs(lens.centre - glm::dvec2(lens.size) / 2.0);
  if (!shares_lens(frames) || lens.distorts() || std::max(off_centre.x, off_centre.y) > 1e-3 ||
      std::abs(lens.focal.x / lens.focal.y - 1) > 1e-6) {
    throw Error(
        "the blender layout needs one lens for all frames: centred, with square pixels and no "
        "distortion");
  }
  if (layers[0].format != Format::kPng) throw Error("the blender layout needs --format png");
  const auto split = [this, lens](bool is_held_out) {
    return [this, lens, is_held_out] {
      return with_frames(
          {{"camera_angle_x", 2 * std::atan(lens.centre.x / lens.focal.x)}}, frames.size(),
          [&](size_t index) {
            if (frames.size() > 1 && (index % kFramesPerTestFrame == 0) != is_held_out)
              return Json();
            return Json{{"file_path", "./images/" + frames[index].name},
                        {"transform_matrix", transform_matrix(frames[index].camera)}};
          });
    };
  };
  return {{"transforms_train.json", split(false)},
          {"transforms_val.json", split(true)},
          {"transforms_test.json", split(true)}};
}

std::vector<Dataset::Description> Dataset::colmap(const OctreeFile& file) const {
  expect_photos(*this, "colmap");
  // Calls visit(frame, the number of its lens, the lens if it is new).
  const auto number_lenses = [this](const auto& visit) {
    std::map<std::string, size_t> numbers;
    for (size_t index = 0; index < frames.size(); ++index) {
      const auto [entry, is_new] =
          numbers.emplace(colmap_lens(lens_of(frames[index])), numbers.size() + 1);
      visit(index, entry->second, is_new ? entry->first : "");
    }
  };
  const auto cameras = [number_lenses] {
    std::string text = "# CAMERA_ID MODEL WIDTH HEIGHT PARAMS[]\n";
    number_lenses([&](size_t, size_t number, const std::string& lens) {
      if (!lens.empty()) text += fmt::format("{} {}\n", number, lens);
    });
    return text;
  };
  const auto images = [this, number_lenses] {
    std::string text =
        "# IMAGE_ID QW QX QY QZ TX TY TZ CAMERA_ID NAME, then a line without observations\n";
    number_lenses([&](size_t index, size_t number, const std::string&) {
      text += fmt::format("{} {} {} {}.{}\n\n", index + 1, colmap_pose(frames[index].camera),
                          number, frames[index].name, extension_of(layers[0].format));
    });
    return text;
  };
  const auto points = [&file] {
    std::string text = "# POINT3D_ID X Y Z R G B ERROR\n";
    size_t number = 0;
    for (const auto& [at, color] : sample_voxels(file, kSeedPoints)) {
      text += fmt::format("{} {} {} {} {} {} {} 0\n", ++number, at.x, at.y, at.z, color & 255,
                          color >> 8 & 255, color >> 16);
    }
    return text;
  };
  return {{"sparse/0/cameras.txt", cameras},
          {"sparse/0/images.txt", images},
          {"sparse/0/points3D.txt", points}};
}

}  // namespace octavo
