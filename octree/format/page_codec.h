// Between a page of the address space and its stored form. docs/format.md specifies it.
#pragma once

#include "octree/format/page_streams.h"

namespace octavo {

/// The same bytes for the same cells, on any thread. `records` is of kernels/shared/attributes.h.
std::vector<u8> encode_page(const CellRun& cells, u32 level, u32 records);

/// Throws unless `stored` describes a page whose details all lie inside it. Links are unchecked.
void decode_page(std::span<const u8> stored, u32 level, u32 cell_count, u32 records,
                 PageWords page);

}  // namespace octavo
