#pragma once

#include <glm/vec2.hpp>
#include <vector>

#include "octree/base/io/file.h"

namespace octavo::test {

/// An image file's samples as they are stored, top row first.
struct Picture {
  /// PNG, JPEG, OpenEXR or float32 NumPy.
  explicit Picture(const Path& path);

  [[nodiscard]] std::span<const float> at(int x, int y) const {
    return std::span(values).subspan(static_cast<size_t>(y * size.x + x) * channels, channels);
  }

  glm::ivec2 size{0};
  size_t channels = 0;
  std::vector<float> values;
};

}  // namespace octavo::test
