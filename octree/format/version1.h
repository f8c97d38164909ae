#pragma once

#include "octree/format/cells.h"

namespace octavo {

/// As decode_page(), for format version 1: the cells, then the heads byte by byte in planes, then
/// the blocks.
void decode_version1_page(std::span<const u8> stored, u32 level, u32 cell_count, u32 channels,
                          PageWords page);

}  // namespace octavo
