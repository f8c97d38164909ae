// The files that describe a dataset's cameras to other programs.
#pragma once

#include "octree/format/octree_file.h"
#include "renderer/batch/dataset.h"

namespace octavo {

/// A file beside the frames. Its text is made when it is needed, piece by piece.
struct Description {
  using Sink = std::function<void(std::string_view)>;

  std::string path;
  std::function<void(const Sink&)> write;
};

// Each throws if its layout cannot hold the cameras. The results refer to the arguments.

Description nerfstudio_layout(const Dataset& dataset);
std::vector<Description> blender_layout(const Dataset& dataset);
std::vector<Description> colmap_layout(const Dataset& dataset, const OctreeFile& file);

}  // namespace octavo
