#include "octree/builder/input/memory_plan.h"

#include <algorithm>

#include "octree/base/error.h"
#include "octree/base/io/machine.h"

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
constexpr u64 kMaterialShare = 8;
// Its copies in a source, in the set of all sources and among the surfaces, and its name.
constexpr u64 kMaterialBytes = 800;

u64 cap_for_piece(u64 bytes) {
  return divide_up((bytes + kFixedBytes) * kScratchShare, kScratchShare - 1);
}

}  // namespace

CapTooSmall::CapTooSmall(std::string_view need, u64 given_cap_bytes, u64 enough_cap_bytes)
    : Error("{}, too much for a cap of {}: use --memory {} or more", need,
            format_bytes(given_cap_bytes), format_size_option(enough_cap_bytes)),
      enough_bytes(enough_cap_bytes) {}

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

bool MemoryPlan::has_room(u64 bytes) const { return cap_for_piece(bytes) <= cap_bytes; }

void MemoryPlan::expect_room(u64 bytes, std::string_view purpose) const {
  if (!has_room(bytes))
    throw CapTooSmall(fmt::format("{} takes up to {}", purpose, format_bytes(bytes)), cap_bytes,
                      cap_for_piece(bytes));
}

void MemoryPlan::expect_room_for_materials(u64 count, std::string_view owner) const {
  if (const u64 needed = count * kMaterialBytes * kMaterialShare; needed > cap_bytes)
    throw CapTooSmall(fmt::format("the materials of {} take up to {} throughout", owner,
                                  format_bytes(count * kMaterialBytes)),
                      cap_bytes, needed);
}

}  // namespace octavo
