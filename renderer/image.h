#pragma once

#include <vector>

#include "octree/io/output_file.h"
#include "renderer/view.h"

namespace octavo {

/// A whole frame on the host, top row first.
struct Image {
  explicit Image(const ImageSettings& settings);

  /// What an image takes at its peak, while it is being encoded.
  static u64 peak_bytes(const ImageSettings& settings);

  void paste(const TilePixels& tile);
  bool operator==(const Image&) const = default;

  glm::uvec2 size;
  std::vector<u8> rgb;
  std::vector<float> depths;
};

void write_png(const Image& image, OutputFile& output);

/// NumPy's format: float32, shape (height, width).
void write_depth_npy(const Image& image, OutputFile& output);

}  // namespace octavo
