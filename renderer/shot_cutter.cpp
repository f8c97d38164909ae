#include "renderer/shot_cutter.h"

#include <algorithm>

#include "renderer/ray_setup.h"

namespace octavo {

void ShotCutter::restart() {
  for (auto& [id, shot] : unfinished_) shot = {shot.frame, shot.frame_height, shot.top, shot.size};
}

std::optional<ShotTile> ShotCutter::next(glm::uvec2 most_size) {
  auto open = std::find_if(unfinished_.begin(), unfinished_.end(), [](const auto& entry) {
    return entry.second.next_corner.y < entry.second.size.y;
  });
  if (open == unfinished_.end()) {
    const std::optional<Shot> shot = next_shot_();
    if (!shot) return std::nullopt;
    const glm::uvec2 frame = shot->camera.lens_for(settings_.size).size;
    open =
        unfinished_
            .emplace(shot->id, Progress{describe_frame(header_, shot->camera, settings_),
                                        frame.y,
                                        shot->top,
                                        {frame.x, std::min(shot->most_rows, frame.y - shot->top)}})
            .first;
  }
  Progress& shot = open->second;
  const glm::uvec2 corner = shot.next_corner;
  // A pixel that is blended needs its neighbours, if the frame has them.
  const bool blends = settings_.blends_occlusion();
  const glm::uvec2 in_frame = corner + glm::uvec2(0, shot.top);
  const glm::uvec2 lead = glm::min(in_frame, blends ? OCCLUSION_LEAD : 0);
  const u32 trail = blends ? OCCLUSION_SIDE - OCCLUSION_LEAD - 1 : 0;
  const glm::uvec2 frame_left(shot.size.x - corner.x, shot.frame_height - in_frame.y);
  const glm::uvec2 drawn =
      glm::min(glm::min(shot.size - corner + trail, frame_left), most_size - lead);
  const glm::uvec2 size =
      glm::min(glm::mix(drawn - trail, drawn, glm::equal(drawn, frame_left)), shot.size - corner);
  shot.next_corner = corner.x + size.x < shot.size.x ? corner + glm::uvec2(size.x, 0)
                                                     : glm::uvec2(0, corner.y + size.y);
  ShotTile cut{shot.frame,
               {open->first,
                shot.size,
                corner,
                size,
                lead,
                lead.x + drawn.x,
                settings_.plane_words(),
                {},
                false}};
  for (int axis = 0; axis < 2; ++axis) {
    cut.tile.corner[axis] = in_frame[axis] - lead[axis];
    cut.tile.size[axis] = lead[axis] + drawn[axis];
  }
  return cut;
}

bool ShotCutter::finish(const TilePixels& tile) {
  Progress& shot = unfinished_.at(tile.shot);
  shot.pixels_done += u64{tile.size.x} * tile.size.y;
  return shot.pixels_done == u64{shot.size.x} * shot.size.y && unfinished_.erase(tile.shot) > 0;
}

}  // namespace octavo
