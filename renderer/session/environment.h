#pragma once

#include <vector>

#include "kernels/shared/lighting.h"
#include "octree/base/io/file.h"

namespace octavo {

/// The memory that load_environment() takes, from the map's header.
u64 environment_loading_bytes(const Path& path);

/// Reads an equirectangular map, in any format of ImageReader. Sets its sizes in `parameters`,
/// and returns the words that follow that. Refuses one whose decoding takes over `memory_bytes`.
std::vector<u32> load_environment(const Path& path, u64 memory_bytes,
                                  LightingParameters& parameters);

}  // namespace octavo
