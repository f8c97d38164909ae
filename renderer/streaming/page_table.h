#pragma once

#include <span>
#include <vector>

#include "kernels/shared/launch.h"

namespace octavo {

/// The host's copy of the table that kernels look pages up in. It has linear probing, and more
/// entries than it will ever hold pages.
class PageTable {
 public:
  struct Range {
    size_t first;
    size_t count;
  };

  /// Fills in the hash function of `parameters`. `entries` must outlive the table.
  PageTable(std::span<TableEntry> entries, u64 page_count, OctreeParameters& parameters);

  void insert(u32 page, u32 slot);
  void erase(u32 page);

  /// The entries that changed since the last call, in few ranges. At first that is all of them.
  std::vector<Range> take_changes();

 private:
  [[nodiscard]] u32 find(u32 page) const;
  void set(u32 at, TableEntry entry);

  std::span<TableEntry> entries_;
  OctreeParameters parameters_{};
  std::vector<u32> changed_;
  bool is_new_ = true;
};

}  // namespace octavo
