#include "renderer/batch/layouts.h"

#include <map>
#include <utility>

#include "octree/format/overview.h"
#include "scenes/cameras/colmap.h"
#include "scenes/cameras/transforms.h"

namespace octavo {
namespace {

using Sink = Description::Sink;

constexpr u32 kSeedPoints = 100'000;
constexpr size_t kFramesPerTestFrame = 8;

// An object whose last member lists frames, one on each line. No more than one of them is in memory
// at a time.
void write_with_frames(const Json& members, size_t count,
                       const std::function<Json(size_t)>& frame_at, const Sink& sink) {
  const std::string start = json_text(members);
  sink(std::string_view(start).substr(0, start.rfind("\n}")));
  sink(",\n  \"frames\": [");
  std::string_view separator = "\n    ";
  for (size_t index = 0; index < count; ++index) {
    const Json frame = frame_at(index);
    if (frame.is_null()) continue;
    sink(std::exchange(separator, ",\n    "));
    const std::string line = json_text(frame, -1);
    sink(std::string_view(line).substr(0, line.size() - 1));
  }
  sink("\n  ]\n}\n");
}

void expect_photos(const Dataset& dataset, std::string_view layout) {
  if (dataset.outputs[0].aov != Aov::kColor)
    throw Error("the {} layout needs shaded images", layout);
  if (dataset.camera(0).ortho_height)
    throw Error("the {} layout has no orthographic cameras", layout);
}

// The copies for nerfstudio come last among the outputs, and take the place of the others' values.
Json nerfstudio_members(const Dataset& dataset) {
  Json members = {{"camera_model", dataset.camera(0).ortho_height ? "ORTHOPHOTO" : "OPENCV"}};
  if (dataset.shares_lens()) members.update(intrinsics_of(dataset.lens(0), dataset.distorts()));
  for (const AovFile& output : dataset.outputs) {
    if (output.aov == Aov::kNormal) members["normal_convention"] = "world axes, facing the camera";
    if (output.aov != Aov::kDepth) continue;
    members["depth_convention"] = "camera Z of the ray through the pixel's centre, 0 for a miss";
    members["depth_unit_scale_factor"] =
        output.format == Format::kPng || output.is_for_nerfstudio ? 1 / output.depth_scale : 1;
  }
  return members;
}

Json nerfstudio_frame(const Dataset& dataset, size_t index) {
  Json frame;
  for (const AovFile& output : dataset.outputs) {
    const std::string path = Dataset::path_of(Dataset::pattern_of(output), dataset.name(index));
    const bool is_mask = output.aov == Aov::kMask;
    if (is_mask && output.format == Format::kPng) frame["mask_path"] = path;
    if (is_mask && output.is_for_nerfstudio) continue;
    frame[output.aov == Aov::kColor ? "file_path"
                                    : fmt::format("{}_file_path", name_of(output.aov))] = path;
  }
  if (!dataset.shares_lens()) frame.update(intrinsics_of(dataset.lens(index), dataset.distorts()));
  frame["transform_matrix"] = transform_matrix(dataset.camera(index));
  return frame;
}

}  // namespace

Description nerfstudio_layout(const Dataset& dataset) {
  return {"transforms.json", [&dataset](const Sink& sink) {
            write_with_frames(
                nerfstudio_members(dataset), dataset.frame_count(),
                [&](size_t index) { return nerfstudio_frame(dataset, index); }, sink);
          }};
}

std::vector<Description> blender_layout(const Dataset& dataset) {
  expect_photos(dataset, "blender");
  const Lens lens = dataset.lens(0);
  const glm::dvec2 off_centre = glm::abs(lens.centre - glm::dvec2(lens.size) / 2.0);
  if (!dataset.shares_lens() || lens.distorts() || std::max(off_centre.x, off_centre.y) > 1e-3 ||
      std::abs(lens.focal.x / lens.focal.y - 1) > 1e-6) {
    throw Error(
        "the blender layout needs one lens for all frames: centred, with square pixels and no "
        "distortion");
  }
  if (dataset.outputs[0].format != Format::kPng)
    throw Error("the blender layout needs --format png");
  const auto split = [&dataset, lens](bool is_held_out) {
    return [&dataset, lens, is_held_out](const Sink& sink) {
      const auto frame_at = [&](size_t index) {
        if (dataset.frame_count() > 1 && (index % kFramesPerTestFrame == 0) != is_held_out)
          return Json();
        return Json{{"file_path", "./images/" + dataset.name(index)},
                    {"transform_matrix", transform_matrix(dataset.camera(index))}};
      };
      write_with_frames({{"camera_angle_x", 2 * std::atan(lens.centre.x / lens.focal.x)}},
                        dataset.frame_count(), frame_at, sink);
    };
  };
  return {{"transforms_train.json", split(false)},
          {"transforms_val.json", split(true)},
          {"transforms_test.json", split(true)}};
}

std::vector<Description> colmap_layout(const Dataset& dataset, const OctreeFile& file) {
  expect_photos(dataset, "colmap");
  // Calls visit(frame, the number of its lens, the lens if it is new). A zoom has a lens for each
  // frame, so only some are remembered.
  const auto number_lenses = [&dataset](const auto& visit) {
    constexpr size_t kMostRemembered = 10'000;
    std::map<std::string, size_t> numbers;
    size_t count = 0;
    for (size_t index = 0; index < dataset.frame_count(); ++index) {
      if (numbers.size() == kMostRemembered) numbers.clear();
      const auto [entry, is_new] = numbers.emplace(colmap_lens(dataset.lens(index)), count + 1);
      count += size_t{is_new};
      visit(index, entry->second, is_new ? entry->first : "");
    }
  };
  const auto cameras = [number_lenses](const Sink& sink) {
    sink("# CAMERA_ID MODEL WIDTH HEIGHT PARAMS[]\n");
    number_lenses([&](size_t, size_t number, const std::string& lens) {
      if (!lens.empty()) sink(fmt::format("{} {}\n", number, lens));
    });
  };
  const auto images = [&dataset, number_lenses](const Sink& sink) {
    sink("# IMAGE_ID QW QX QY QZ TX TY TZ CAMERA_ID NAME, then a line without observations\n");
    number_lenses([&](size_t index, size_t number, const std::string&) {
      sink(fmt::format("{} {} {} {}.{}\n\n", index + 1, colmap_pose(dataset.camera(index)), number,
                       dataset.name(index), extension_of(dataset.outputs[0].format)));
    });
  };
  const auto points = [&file](const Sink& sink) {
    sink("# POINT3D_ID X Y Z R G B ERROR\n");
    size_t number = 0;
    for (const auto& [at, color] : sample_voxels(file, kSeedPoints))
      sink(fmt::format("{} {} {} {} {} {} {} 0\n", ++number, at.x, at.y, at.z, color & 255,
                       color >> 8 & 255, color >> 16));
  };
  return {{"sparse/0/cameras.txt", cameras},
          {"sparse/0/images.txt", images},
          {"sparse/0/points3D.txt", points}};
}

}  // namespace octavo
