// The files of a batch: what they are called, and those that describe the cameras.
#pragma once

#include <functional>

#include "octree/octree_file.h"
#include "renderer/images/layers.h"
#include "scenes/cameras/camera_file.h"

namespace octavo {

struct Dataset {
  /// A file beside the frames. Its text is made when it is needed.
  struct Description {
    std::string path;
    std::function<std::string()> text;
  };

  /// Gives each camera a lens, for an image of `size` if it has none, and a name that is safe in
  /// any folder and unlike the others.
  Dataset(std::vector<NamedCamera> cameras, std::vector<LayerFile> frame_layers, glm::uvec2 size);

  /// From the batch's folder, with `*` for the frame's name.
  [[nodiscard]] static std::string pattern_of(const LayerFile& layer);
  [[nodiscard]] static std::string path_of(std::string pattern, std::string_view name);
  [[nodiscard]] static Lens lens_of(const NamedCamera& frame) { return frame.camera.lens_for({}); }

  /// Makes the settings fit all frames and layers.
  void prepare(ImageSettings& settings) const;

  // Each throws if its layout cannot hold these cameras. They refer to this and to `file`.
  [[nodiscard]] Description nerfstudio() const;
  [[nodiscard]] std::vector<Description> blender() const;
  [[nodiscard]] std::vector<Description> colmap(const OctreeFile& file) const;

  std::vector<NamedCamera> frames;
  std::vector<LayerFile> layers;
};

}  // namespace octavo
