#pragma once

#include "octree/format/header.h"

namespace octavo {

/// What the cells of a build store.
struct Encoding {
  explicit Encoding(const Header& header)
      : channels(header.channel_mask()),
        records(header.records()),
        default_color(header.default_color()),
        // A voxel's error matters less the smaller it is beside the model.
        tolerance(std::clamp(static_cast<float>(largest(header.grid().resolution)) / 10000, 0.04F,
                             0.35F)) {}

  [[nodiscard]] bool has(u32 channel) const { return has_channel(channels, channel); }

  u32 channels;
  u32 records;
  u32 default_color;
  /// In voxels: how much thicker than its geometry a contour that several voxels share may be.
  float tolerance;
};

}  // namespace octavo
