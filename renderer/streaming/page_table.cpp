#include "renderer/streaming/page_table.h"

#include <algorithm>
#include <utility>

namespace octavo {
namespace {

constexpr TableEntry kEmpty{NO_PAGE, 0, 0};
// Sending this many unchanged entries takes about as long as another transfer does.
constexpr size_t kBridgedEntries = 8192;

}  // namespace

PageTable::PageTable(std::span<TableEntry> entries, u64 page_count, OctreeParameters& parameters)
    : entries_(entries) {
  std::fill(entries.begin(), entries.end(), kEmpty);
  parameters.table_entries = static_cast<u32>(entries.size());
  // Each page gets its own entry if there are enough. Otherwise Fibonacci hashing spreads the runs
  // of consecutive pages that rays ask for.
  parameters.table_multiplier = page_count < entries.size()
                                    ? 1U << std::countl_zero(parameters.table_entries - 1)
                                    : 0x9E3779B1U;
  parameters_ = parameters;
}

// Where the page is, or else where it would go.
u32 PageTable::find(u32 page) const {
  u32 at = table_home(parameters_, page);
  while (entries_[at].page != page && entries_[at].page != NO_PAGE)
    at = (at + 1) & (parameters_.table_entries - 1);
  return at;
}

void PageTable::set(u32 at, TableEntry entry) {
  entries_[at] = entry;
  changed_.push_back(at);
}

void PageTable::insert(u32 page, u32 slot) {
  set(find(page), {page, 0, u64{page ^ slot} << PAGE_SHIFT});
}

// Moves up the entries that probed past the hole, so that no search ends early (Knuth's 6.4R).
void PageTable::erase(u32 page) {
  const u32 mask = parameters_.table_entries - 1;
  u32 hole = find(page);
  for (u32 at = (hole + 1) & mask; entries_[at].page != NO_PAGE; at = (at + 1) & mask) {
    if (((at - table_home(parameters_, entries_[at].page)) & mask) >= ((at - hole) & mask)) {
      set(std::exchange(hole, at), entries_[at]);
    }
  }
  set(hole, kEmpty);
}

std::vector<PageTable::Range> PageTable::take_changes() {
  std::vector<Range> ranges;
  if (std::exchange(is_new_, false)) ranges.push_back({0, entries_.size()});
  std::sort(changed_.begin(), changed_.end());
  for (const size_t at : changed_) {
    if (ranges.empty() || at >= ranges.back().first + ranges.back().count + kBridgedEntries) {
      ranges.push_back({at, 0});
    }
    ranges.back().count = std::max(ranges.back().count, at + 1 - ranges.back().first);
  }
  changed_.clear();
  return ranges;
}

}  // namespace octavo
