#pragma once

#include <optional>
#include <string_view>

#include "octree/range.h"
#include "octree/units.h"

namespace octavo {

/// How a build divides its memory cap. No part of it affects the output.
struct MemoryPlan {
  static constexpr u64 kMinCapBytes = 128 * kMiB;
  static constexpr Range kThreads{1, 1024};

  /// Without a cap, takes half of the machine's memory. Uses fewer threads than asked for if the
  /// cap has no room for their buffers.
  MemoryPlan(std::optional<u64> cap, std::optional<unsigned> wanted_threads);

  /// For one piece that must be in RAM whole, between phases. Throws, naming a cap that is enough.
  void expect_room(u64 bytes, std::string_view purpose) const;

  u64 cap_bytes;
  u64 scratch_ram_bytes;
  size_t bucket_triangles;  // the most that are sorted into cubes in RAM
  unsigned threads;
};

}  // namespace octavo
