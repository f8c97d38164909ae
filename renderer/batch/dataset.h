#pragma once

#include "renderer/output/aov_file.h"
#include "scenes/cameras/camera_list.h"

namespace octavo {

/// The frames of a batch, and what their files are called.
class Dataset {
 public:
  /// Cameras without a lens get one for an image of `size`. Where nerfstudio cannot read a depth or
  /// a mask of `frame_files`, it adds a copy that it can.
  Dataset(CameraList cameras, std::vector<AovFile> frame_files, glm::uvec2 size);

  [[nodiscard]] size_t frame_count() const { return cameras_.count; }
  /// It has a lens.
  [[nodiscard]] Camera camera(size_t frame) const;
  [[nodiscard]] Lens lens(size_t frame) const { return camera(frame).lens_for({}); }
  /// It is safe in any folder, and unlike the others.
  [[nodiscard]] std::string name(size_t frame) const;
  /// Empty if the frames are just numbered.
  [[nodiscard]] const std::vector<std::string>& own_names() const { return cameras_.names; }
  [[nodiscard]] bool shares_lens() const { return shares_lens_; }
  [[nodiscard]] bool distorts() const { return distorts_; }
  [[nodiscard]] u64 memory_bytes() const { return cameras_.memory_bytes(); }

  /// From the batch's folder, with `*` for the frame's name.
  [[nodiscard]] static std::string pattern_of(const AovFile& output);
  [[nodiscard]] static std::string path_of(std::string pattern, std::string_view name);

  /// Makes the settings fit all frames and outputs.
  void prepare(ImageSettings& settings) const;

  std::vector<AovFile> outputs;

 private:
  CameraList cameras_;
  glm::uvec2 default_size_;
  glm::uvec2 largest_size_{0};
  bool shares_lens_ = true;
  bool distorts_ = false;
};

}  // namespace octavo
