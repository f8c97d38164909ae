#pragma once

#include <set>

#include "scenes/cameras/camera_file.h"
#include "scenes/cameras/rigs.h"
#include "scenes/image_settings.h"
#include "scenes/inputs.h"
#include "scenes/render_limits.h"

namespace octavo {

/// An output of a frame: an "arbitrary output variable".
enum class Aov { kColor, kDepth, kNormal, kMask, kAlbedo };
enum class Format { kPng, kJpeg, kExr, kNpy };
enum class Layout { kBlender, kColmap };

struct OutputSettings {
  static constexpr double kDefaultDepthScale = 1000;

  Format format = Format::kPng;  // of a batch's images
  std::set<Aov> aovs;
  Format aov_format = Format::kNpy;
  double depth_scale = kDefaultDepthScale;
};

struct BatchSettings {
  std::optional<u32> orbit_count;
  std::optional<u32> sphere_count;
  std::optional<std::string> cameras;  // a path, or JSON itself
  std::set<Layout> layouts;
};

/// The inputs of a job and all its settings. scenes/settings/table.cpp says which setting sets
/// which member.
struct Scene {
  [[nodiscard]] u64 memory_bytes() const;
  [[nodiscard]] Rig rig(const OctreeFile& file) const {
    return {camera, file, image.up_axis, image.size};
  }
  /// What the file leaves out comes from the settings, and failing those from `up_axis`.
  [[nodiscard]] CameraFile read_camera_file(const std::string& source, u32 up_axis) const;

  BuildRequest build;
  CameraOptions camera;
  ImageSettings image;
  OutputSettings outputs;
  BatchSettings batch;
  std::string device;
  RenderLimits limits;
  /// The names of the settings that were given, and of those the ones that no scene file gave.
  std::set<std::string> given;
  std::set<std::string> given_directly;
};

}  // namespace octavo
