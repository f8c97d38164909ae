#pragma once

#include "octree/base/reporter.h"
#include "octree/format/octree_file.h"

namespace octavo {

/// Checks every stored byte and the whole structure, on all cores and in constant memory. Throws at
/// the first fault.
void verify(const OctreeFile& file, Reporter& reporter);

}  // namespace octavo
