#pragma once

#include <optional>
#include <string_view>

#include "octree/base/range.h"
#include "octree/base/units.h"

namespace octavo {

/// A refusal that a larger memory cap would lift.
struct CapTooSmall : Error {
  CapTooSmall(std::string_view need, u64 given_cap_bytes, u64 enough_cap_bytes);
  /// The same, about `file`.
  CapTooSmall(std::string_view file, const CapTooSmall& cause)
      : Error("{}: {}", file, cause.what()), enough_bytes(cause.enough_bytes) {}

  u64 enough_bytes;
};

/// How a build divides its memory cap. No part of it affects the output.
struct MemoryPlan {
  static constexpr u64 kMinCapBytes = 128 * kMiB;
  static constexpr Range kThreads{1, 1024};

  /// Without a cap, takes half of the machine's memory. Uses fewer threads than asked for if the
  /// cap has no room for their buffers.
  MemoryPlan(std::optional<u64> cap, std::optional<unsigned> wanted_threads);

  /// For one piece that must be in RAM whole, between phases.
  [[nodiscard]] bool has_room(u64 bytes) const;

  // These throw CapTooSmall.

  void expect_room(u64 bytes, std::string_view purpose) const;
  /// Materials stay in RAM throughout. `owner` is what has them.
  void expect_room_for_materials(u64 count, std::string_view owner) const;

  u64 cap_bytes;
  u64 scratch_ram_bytes;
  size_t bucket_triangles;  // the most that are sorted into cubes in RAM
  unsigned threads;
};

}  // namespace octavo
