#pragma once

#include <map>

#include "octree/format.h"
#include "renderer/view.h"

namespace octavo {

/// Cuts shots into tiles, and knows which are unfinished, so that they can start again.
class ShotCutter {
 public:
  ShotCutter(const Header& header, const ImageSettings& settings, const ShotSource& next_shot)
      : header_(header), settings_(settings), next_shot_(next_shot) {}

  void restart();
  std::optional<ShotTile> next(glm::uvec2 most_size);
  /// Returns whether the tile finishes its shot.
  bool finish(const TilePixels& tile);

 private:
  struct Progress {
    Tile frame;
    u32 frame_height;
    u32 top;
    glm::uvec2 size;
    glm::uvec2 next_corner{0};
    u64 pixels_done = 0;
  };

  const Header& header_;
  const ImageSettings& settings_;
  const ShotSource& next_shot_;
  std::map<size_t, Progress> unfinished_;
};

}  // namespace octavo
