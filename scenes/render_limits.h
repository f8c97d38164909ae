#pragma once

#include <optional>

#include "octree/base/units.h"

namespace octavo {

/// What a session may use. No part of it affects a pixel.
struct RenderLimits {
  static constexpr u64 kMinDeviceBytes = 2 * kMiB;
  static constexpr u64 kMinChunkBytes = 256 * kKiB;
  static constexpr u64 kMinHostBytes = 16 * kMiB;
  /// kResident fails if the file does not fit. The last two are for tests and benchmarks.
  enum class Mapping { kAutomatic, kResident, kPaged };

  std::optional<u64> device_bytes;
  std::optional<u64> chunk_bytes;  // rounded down to a power of two
  std::optional<u64> host_bytes;
  u64 expected_frames = 1;  // many frames repay loading a large file whole
  Mapping mapping = Mapping::kAutomatic;
  u64 most_pool_pages = ~u64{0};  // when paged, for tests and benchmarks

  bool operator==(const RenderLimits&) const = default;
};

}  // namespace octavo
