#pragma once

#include <functional>
#include <span>

#include "scenes/image_settings.h"

namespace octavo {

/// The samples that a region has already.
struct EarlierSamples {
  u32 count = 0;
  std::span<const u32> sums;  // the film plane of the whole frame
};

/// Whole rows of one camera's frame.
struct FrameRegion {
  size_t id = 0;
  Camera camera;
  u32 top = 0;
  u32 most_rows = kMaxImageSide;
  EarlierSamples earlier{};
};

using RegionSource = std::function<std::optional<FrameRegion>()>;

/// A finished rectangle of a region. It is valid during the call that hands it over. Planes have
/// the top row first, and those that were not asked for are empty.
struct TilePixels {
  [[nodiscard]] std::span<const u32> row(size_t plane, size_t y) const {
    const size_t words = plane_words[plane];
    return {planes[plane] + ((y + margin.y) * stride + margin.x) * words, size.x * words};
  }

  size_t region;
  glm::uvec2 region_size;
  glm::uvec2 corner;  // in the region
  glm::uvec2 size;
  glm::uvec2 margin;  // what was drawn before its corner, for its pixels' sake
  u32 stride;         // the pixels in a row that was drawn
  std::array<u32, kPlaneCount> plane_words;
  std::array<const u32*, kPlaneCount> planes;
  bool is_last;  // of its region
};

/// A tile, and what its pixels will be handed over with.
struct ScheduledTile {
  Tile tile;
  TilePixels pixels;
  EarlierSamples earlier;
};

using TileSource = std::function<std::optional<ScheduledTile>()>;
using TileSink = std::function<void(const TilePixels&)>;

}  // namespace octavo
