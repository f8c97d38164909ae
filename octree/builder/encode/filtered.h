#pragma once

#include "octree/builder/encode/channel_encoder.h"
#include "octree/format/page_codec.h"

namespace octavo {

/// The attributes of all voxels below a cell, summed: colour and emission in linear light with the
/// count of voxels in the fourth lane, and unit normals.
struct Filtered {
  std::array<Float4, MAX_CHANNELS> sums{};
  /// Some of its voxels have a colour that must come back exactly.
  bool is_exact = false;

  void add(const Filtered& other) {
    sums[CHANNEL_COLOR] += other.sums[CHANNEL_COLOR];
    sums[CHANNEL_NORMAL] += aligned_with(sums[CHANNEL_NORMAL], other.sums[CHANNEL_NORMAL]);
    sums[CHANNEL_EMISSION] += other.sums[CHANNEL_EMISSION];
    is_exact = is_exact || other.is_exact;
  }
};

/// Appends a cell's record and detail for one channel. `children` holds a sum for each child, as in
/// Filtered or with any weight, and zeros up to a multiple of four. Returns the sum of their means.
Float4 encode_children(u32 channel, const Float4* children, u32 count, bool is_exact,
                       CellRun& cells);

/// Appends a channel's record for a cell whose children all have `value`.
void encode_constant(u32 value, CellRun& cells);

/// Appends the record and the detail of an inner cell. Returns all that lies below it.
Filtered encode_node(std::span<const Filtered> children, u32 channels, CellRun& cells);

}  // namespace octavo
