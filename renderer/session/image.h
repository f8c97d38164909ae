#pragma once

#include <vector>

#include "renderer/session/tiles.h"

namespace octavo {

/// A region on the host, put together from its tiles.
struct Image {
  /// Takes the size and the planes of the tile's region, keeping its memory where it can.
  void paste(const TilePixels& tile);
  bool operator==(const Image&) const = default;

  [[nodiscard]] size_t pixel_count() const { return size_t{size.x} * size.y; }
  [[nodiscard]] float depth(size_t pixel) const {
    return std::bit_cast<float>(planes[kDepthPlane][pixel]);
  }
  /// sRGB, red lowest, with an alpha of 255 for a hit.
  [[nodiscard]] u32 albedo(size_t pixel) const { return planes[kGbufferPlane][2 * pixel]; }
  /// Zero for a miss.
  [[nodiscard]] glm::vec3 normal(size_t pixel) const;

  glm::uvec2 size{0};
  std::array<std::vector<u32>, kPlaneCount> planes;
};

}  // namespace octavo
