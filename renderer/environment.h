#pragma once

#include <vector>

#include "kernels/look.h"
#include "octree/io/file.h"

namespace octavo {

/// Reads an equirectangular map: OpenEXR, Radiance HDR, or an sRGB image. Sets its sizes in `look`,
/// and returns the words that follow that. Refuses one whose decoding takes over `memory_bytes`.
std::vector<u32> load_environment(const Path& path, u64 memory_bytes, Look& look);

}  // namespace octavo
