#include "renderer/session/tile_scheduler.h"

#include <algorithm>

#include "renderer/session/ray_setup.h"

namespace octavo {

void TileScheduler::restart() {
  for (auto& [id, region] : unfinished_)
    region = {region.frame, region.frame_height, region.top, region.size, region.earlier};
}

std::optional<ScheduledTile> TileScheduler::next(glm::uvec2 most_size) {
  auto open = std::find_if(unfinished_.begin(), unfinished_.end(), [](const auto& entry) {
    return entry.second.next_corner.y < entry.second.size.y;
  });
  if (open == unfinished_.end()) {
    const std::optional<FrameRegion> region = next_region_();
    if (!region) return std::nullopt;
    const glm::uvec2 frame = region->camera.lens_for(settings_.size).size;
    open = unfinished_
               .emplace(region->id,
                        Progress{describe_frame(header_, region->camera, settings_),
                                 frame.y,
                                 region->top,
                                 {frame.x, std::min(region->most_rows, frame.y - region->top)},
                                 region->earlier})
               .first;
  }
  Progress& region = open->second;
  const glm::uvec2 corner = region.next_corner;
  // A pixel that is blended needs its neighbours, if the frame has them.
  const bool blends = settings_.blends_occlusion();
  const glm::uvec2 in_frame = corner + glm::uvec2(0, region.top);
  const glm::uvec2 lead = glm::min(in_frame, blends ? OCCLUSION_LEAD : 0);
  const u32 trail = blends ? OCCLUSION_SIDE - OCCLUSION_LEAD - 1 : 0;
  const glm::uvec2 frame_left(region.size.x - corner.x, region.frame_height - in_frame.y);
  const glm::uvec2 drawn =
      glm::min(glm::min(region.size - corner + trail, frame_left), most_size - lead);
  const glm::uvec2 size =
      glm::min(glm::mix(drawn - trail, drawn, glm::equal(drawn, frame_left)), region.size - corner);
  region.next_corner = corner.x + size.x < region.size.x ? corner + glm::uvec2(size.x, 0)
                                                         : glm::uvec2(0, corner.y + size.y);
  ScheduledTile cut{region.frame,
                    {open->first,
                     region.size,
                     corner,
                     size,
                     lead,
                     lead.x + drawn.x,
                     settings_.plane_words(),
                     {},
                     false},
                    region.earlier};
  cut.tile.end_sample = region.earlier.count;
  for (int axis = 0; axis < 2; ++axis) {
    cut.tile.corner[axis] = in_frame[axis] - lead[axis];
    cut.tile.size[axis] = lead[axis] + drawn[axis];
  }
  return cut;
}

bool TileScheduler::finish(const TilePixels& tile) {
  Progress& region = unfinished_.at(tile.region);
  region.pixels_done += u64{tile.size.x} * tile.size.y;
  return region.pixels_done == u64{region.size.x} * region.size.y &&
         unfinished_.erase(tile.region) > 0;
}

}  // namespace octavo
