#pragma once

#include "kernels/shared/launch.h"
#include "kernels/shared/layout.h"
#include "octree/base/units.h"

namespace octavo {

/// The sizes of a pool for one file.
struct PoolPlan {
  [[nodiscard]] u64 pool_bytes() const { return pool_pages * PAGE_BYTES; }
  [[nodiscard]] u64 chunk_count() const { return divide_up(pool_bytes(), chunk_bytes); }

  [[nodiscard]] u64 device_bytes() const {
    return pool_bytes() + (is_paged ? mirrored_bytes() + u64{upload_pages} * PAGE_BYTES : 0);
  }
  [[nodiscard]] u64 pinned_bytes() const {
    return u64{staging_pages} * PAGE_BYTES + (is_paged ? mirrored_bytes() : 0);
  }
  /// What a paged pool has on both the device and the host.
  [[nodiscard]] u64 mirrored_bytes() const {
    return table_entries * sizeof(TableEntry) + (pool_pages + upload_pages) * sizeof(u32) +
           sizeof(Feedback);
  }

  bool is_paged = true;
  u64 chunk_bytes = 0;
  u64 pool_pages = 0;
  u64 table_entries = 0;  // a power of two
  u32 staging_pages = 0;  // on the host
  u32 upload_pages = 0;   // on the device: the most that one round brings
  u32 loader_threads = 0;
};

}  // namespace octavo
