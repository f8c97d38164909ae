#pragma once

#include <optional>
#include <string>

#include "kernels/shared/types.h"

namespace octavo {

/// One of several processes that share a batch. It draws every count-th frame.
struct Shard {
  /// From the variables that mpirun, srun and Slurm's job arrays set. Throws if there are none.
  static Shard from_environment();
  /// "I/N", or "auto" for the above.
  static Shard parse(const std::string& text);

  u32 index = 0;
  u32 count = 1;
  std::optional<u32> index_on_machine;
};

}  // namespace octavo
