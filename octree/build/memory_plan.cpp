#include "octree/build/memory_plan.h"

#include <algorithm>

#include "octree/error.h"
#include "octree/io/machine.h"

namespace octavo {
namespace {

// Code, libraries, stacks, and the pages being filled.
constexpr u64 kFixedBytes = 24 * kMiB;
// A triangle, with its index and child mask on each level of the tree.
constexpr u64 kBucketBytesPerTriangle = 256;
// A thread's share of the pipeline slots at their fullest, its brick, rasters, tiles and
// compressor.
constexpr u64 kThreadBytes = 9 * kMiB;
constexpr u64 kScratchShare = 8;

}  // namespace

MemoryPlan::MemoryPlan(std::optional<u64> cap, std::optional<unsigned> wanted_threads)
    : cap_bytes(cap.value_or(std::max(usable_memory_bytes() / 2, kMinCapBytes))),
      scratch_ram_bytes(cap_bytes / kScratchShare),
      bucket_triangles(std::min(cap_bytes / 5 / kBucketBytesPerTriangle, u64{1} << 18)) {
  if (cap_bytes < kMinCapBytes) {
    throw Error("a build needs --memory {} or more", format_size_option(kMinCapBytes));
  }
  if (wanted_threads) kThreads.expect(*wanted_threads, "threads");
  const u64 spare =
      cap_bytes - kFixedBytes - scratch_ram_bytes - bucket_triangles * kBucketBytesPerTriangle;
  threads = static_cast<unsigned>(
      std::min<u64>(wanted_threads.value_or(usable_core_count()), spare / kThreadBytes));
}

void MemoryPlan::expect_room(u64 bytes, std::string_view purpose) const {
  const u64 needed = divide_up((bytes + kFixedBytes) * kScratchShare, kScratchShare - 1);
  if (needed > cap_bytes) {
    throw Error("{} takes up to {}, too much for a cap of {}: use --memory {} or more", purpose,
                format_bytes(bytes), format_bytes(cap_bytes), format_size_option(needed));
  }
}

}  // namespace octavo
