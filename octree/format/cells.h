// Cells on their way into pages.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "kernels/shared/attributes.h"

namespace octavo {

using PageWords = std::span<u64, PAGE_WORDS>;

inline Node node_in_page(std::span<const u64> page, size_t cell) {
  return {page[2 * cell], page[2 * cell + 1]};
}

struct CellRecord {
  /// With no detail above this, 64 nodes fit a page.
  static constexpr size_t kMaxDetailBytes = 995;

  [[nodiscard]] bool has_surface_words() const {
    return surface_kind(contour) == SURFACE_PAIR || surface_kind(contour) == SURFACE_SPLIT;
  }
  /// The three that it has in its group.
  [[nodiscard]] u32 flags() const {
    return (channels & 3U) | (channels >= HAS_MORE_CHANNELS ? HAS_MORE_CHANNELS : 0);
  }
  /// Where its detail starts in a page, given the end of the one before.
  [[nodiscard]] size_t start_after(size_t end) const {
    return has_surface_words() ? (end + 3) & ~size_t{3} : end;
  }
  [[nodiscard]] size_t end_after(size_t end) const {
    return start_after(end) + detail_bytes + (channels >= HAS_MORE_CHANNELS ? 1 : 0);
  }

  u32 contour = CONTOUR_OF_CUBES;
  u16 channels = 0;      // a bit for each
  u16 detail_bytes = 0;  // its surface's words, and its heads and blocks
};

/// A part of a CellRun.
struct CellSpan {
  std::span<const u64> words;
  std::span<const CellRecord> records;
  std::span<const u8> details;

  /// Removes and returns the first of each.
  CellSpan take(size_t word_count, size_t record_count) {
    record_count = std::min(record_count, records.size());
    size_t detail_bytes = 0;
    for (const CellRecord& record : records.first(record_count))
      detail_bytes += record.detail_bytes;
    const CellSpan taken{words.first(word_count), records.first(record_count),
                         details.first(detail_bytes)};
    *this = {words.subspan(word_count), records.subspan(record_count),
             details.subspan(detail_bytes)};
    return taken;
  }
};

/// Cells of one level in tree order. In a file without channels they have no records.
struct CellRun {
  std::vector<u64> words;
  std::vector<CellRecord> records;
  std::vector<u8> details;

  [[nodiscard]] CellSpan all() const { return {words, records, details}; }
  void append(const CellSpan& cells) {
    words.insert(words.end(), cells.words.begin(), cells.words.end());
    records.insert(records.end(), cells.records.begin(), cells.records.end());
    details.insert(details.end(), cells.details.begin(), cells.details.end());
  }
  void clear() {
    words.clear();
    records.clear();
    details.clear();
  }
};

/// The bytes of each mode's table and the bits of its indices. Modes vary from cell to cell, so
/// branches on them would be mispredicted.
inline const auto kModeSizes = [] {
  std::array<std::array<u32, 2>, 256> sizes{};
  for (u32 mode = 0; mode < sizes.size(); ++mode)
    sizes[mode] = {mode_table_bytes(mode), mode_index_bits(mode)};
  return sizes;
}();

/// What the records of so many cells take in a page.
inline size_t records_bytes(size_t cell_count, u32 records) {
  return records == RECORDS_NONE
             ? 0
             : (cell_count + GROUP_CELLS - 1) / GROUP_CELLS * group_bytes(records);
}

}  // namespace octavo
