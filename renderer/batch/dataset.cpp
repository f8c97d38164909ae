#include "renderer/batch/dataset.h"

#include "renderer/batch/frame_names.h"

namespace octavo {
namespace {

// It reads masks and images through Pillow, which has no EXR or NumPy. It takes every depth to be
// in thousandths, whatever transforms.json says.
void add_copies_for_nerfstudio(std::vector<AovFile>& outputs) {
  constexpr double kScale = 1000;
  if (outputs[0].aov != Aov::kColor || outputs[0].format == Format::kExr) return;
  for (const AovFile& output : std::vector(outputs)) {
    const bool is_png = output.format == Format::kPng;
    if (output.aov == Aov::kDepth && (!is_png || output.depth_scale != kScale))
      outputs.push_back({Aov::kDepth, Format::kNpy, false, kScale, true});
    if (output.aov == Aov::kMask && !is_png)
      outputs.push_back({Aov::kMask, Format::kPng, false, kScale, true});
  }
}

}  // namespace

Dataset::Dataset(CameraList cameras, std::vector<AovFile> frame_files, glm::uvec2 size)
    : outputs(std::move(frame_files)), cameras_(std::move(cameras)), default_size_(size) {
  const Camera first = camera(0);
  for (size_t frame = 0; frame < frame_count(); ++frame) {
    const Camera own = camera(frame);
    if (own.ortho_height.has_value() != first.ortho_height.has_value())
      throw Error("the cameras of a batch are all orthographic, or none is");
    const Lens own_lens = own.lens_for(size);
    largest_size_ = glm::max(largest_size_, own_lens.size);
    shares_lens_ = shares_lens_ && own_lens == first.lens;
    distorts_ = distorts_ || own_lens.distorts();
  }
  make_names_safe(cameras_.names);
  add_copies_for_nerfstudio(outputs);
}

Camera Dataset::camera(size_t frame) const {
  Camera own = cameras_.at(frame);
  own.lens = own.lens_for(default_size_);
  return own;
}

std::string Dataset::name(size_t frame) const {
  return cameras_.names.empty() ? numbered_name(frame, frame_count()) : cameras_.names[frame];
}

std::string Dataset::pattern_of(const AovFile& output) {
  return fmt::format("{}{}/*.{}", output.is_for_nerfstudio ? "nerfstudio/" : "",
                     output.aov == Aov::kColor ? "images" : name_of(output.aov),
                     extension_of(output.format));
}

std::string Dataset::path_of(std::string pattern, std::string_view name) {
  const size_t star = pattern.find('*');
  return star == std::string::npos ? pattern : pattern.replace(star, 1, name);
}

void Dataset::prepare(ImageSettings& settings) const {
  prepare_for(outputs, settings);
  settings.size = largest_size_;
  settings.has_distortion = settings.has_distortion || distorts_;
}

}  // namespace octavo
