#include "renderer/session/image.h"

#include <algorithm>

namespace octavo {

void Image::paste(const TilePixels& tile) {
  size = tile.region_size;
  for (size_t plane = 0; plane < kPlaneCount; ++plane) {
    const size_t words = tile.plane_words[plane];
    planes[plane].resize(pixel_count() * words);
    for (size_t y = 0; y < tile.size.y && words > 0; ++y) {
      const std::span<const u32> row = tile.row(plane, y);
      std::copy(row.begin(), row.end(),
                &planes[plane][((tile.corner.y + y) * size.x + tile.corner.x) * words]);
    }
  }
}

glm::vec3 Image::normal(size_t pixel) const {
  if (albedo(pixel) == 0) return glm::vec3(0);
  const u32 word = planes[kGbufferPlane][2 * pixel + 1];
  const glm::uvec3 steps =
      glm::uvec3(word, word >> NORMAL_BITS, word >> 2 * NORMAL_BITS) % (1U << NORMAL_BITS);
  return glm::normalize(glm::vec3(steps) - float{NORMAL_STEPS});
}

}  // namespace octavo
