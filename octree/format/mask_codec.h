// A page's masks are stored as a list of shapes, and for each cell one of those and a symmetry of
// the cube. A curved surface has few shapes, but meets each in many orientations.
#pragma once

#include "octree/format/page_streams.h"

namespace octavo {

/// The masks are every `stride`th of `words`.
void encode_masks(std::span<const u64> words, size_t stride, StreamWriter& streams);
void decode_masks(StreamReader& streams, size_t stride, std::span<u64> words);

}  // namespace octavo
