#pragma once

#include "kernels/shared/types.h"

namespace octavo {

/// The machine's RAM, or the tightest limit of this process or its cgroups if that is less.
u64 usable_memory_bytes();

/// The cores that this process may run on.
unsigned usable_core_count();

/// Hands freed heap back to the system, so that one phase's peak does not add to the next one's.
void release_free_memory();

}  // namespace octavo
