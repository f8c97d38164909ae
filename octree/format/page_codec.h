// Between a page of the address space and its stored form: zstd frames of the cells, then the
// records without their detail positions, byte by byte in planes, then the details.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "kernels/shared/layout.h"

namespace octavo {

using PageWords = std::span<u64, PAGE_WORDS>;

/// A stored page is never larger: zstd's bound for PAGE_BYTES, with room for one block a section.
constexpr u32 kMaxStoredPageBytes = PAGE_BYTES + 1024;

/// A part of a CellRun.
struct CellSpan {
  std::span<const u64> words;
  std::span<const u8> records;
  std::span<const u8> details;

  /// Removes and returns the first of each.
  CellSpan take(size_t word_count, size_t record_bytes, size_t detail_bytes) {
    const CellSpan taken{words.first(word_count), records.first(record_bytes),
                         details.first(detail_bytes)};
    *this = {words.subspan(word_count), records.subspan(record_bytes),
             details.subspan(detail_bytes)};
    return taken;
  }
};

/// Cells of one level in tree order, with their attributes.
struct CellRun {
  std::vector<u64> words;
  std::vector<u8> records;  // CHANNEL_RECORD_BYTES for each channel of each cell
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

/// The same bytes for the same cells, on any thread.
std::vector<u8> encode_page(const CellRun& cells, u32 level, u32 channels);

/// Throws unless `stored` describes a page whose attributes all lie inside it. Links are unchecked.
void decode_page(std::span<const u8> stored, u32 level, u32 cell_count, u32 channels,
                 PageWords page);

inline Node node_in_page(std::span<const u64> page, size_t cell) {
  return {page[2 * cell], page[2 * cell + 1]};
}

}  // namespace octavo
