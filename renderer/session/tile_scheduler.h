#pragma once

#include <map>

#include "octree/format/header.h"
#include "renderer/session/tiles.h"

namespace octavo {

/// Cuts regions into tiles, and knows which are unfinished, so that they can start again.
class TileScheduler {
 public:
  TileScheduler(const Header& header, const ImageSettings& settings,
                const RegionSource& next_region)
      : header_(header), settings_(settings), next_region_(next_region) {}

  void restart();
  std::optional<ScheduledTile> next(glm::uvec2 most_size);
  /// Returns whether the tile finishes its region.
  bool finish(const TilePixels& tile);

 private:
  struct Progress {
    Tile frame;
    u32 frame_height;
    u32 top;
    glm::uvec2 size;
    EarlierSamples earlier;
    glm::uvec2 next_corner{0};
    u64 pixels_done = 0;
  };

  const Header& header_;
  const ImageSettings& settings_;
  const RegionSource& next_region_;
  std::map<size_t, Progress> unfinished_;
};

}  // namespace octavo
