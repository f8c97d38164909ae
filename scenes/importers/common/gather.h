#pragma once

#include <algorithm>

#include "scenes/importers/common/indexed_mesh.h"

namespace octavo {

/// The item at each index, or a default one for kNoIndex. Items on disk are read in sorted runs.
template <typename Item>
std::vector<Item> gather(const Scratch& array, std::span<const MeshCorner> corners, size_t kind) {
  // A read of this much costs about as much as a second system call.
  constexpr size_t kGapBytes = 4096;
  constexpr size_t kMaxRunBytes = size_t{256} * 1024;

  std::vector<Item> items(array.size() == 0 ? 0 : corners.size());
  std::vector<u64> order;
  u32 lowest = kNoIndex;
  u32 highest = 0;
  for (size_t at = 0; at < items.size(); ++at) {
    const u32 index = corners[at][kind];
    if (index == kNoIndex) continue;
    order.push_back(u64{index} << 32 | at);
    lowest = std::min(lowest, index);
    highest = std::max(highest, index);
  }
  const auto index_of = [&](size_t at) { return order[at] >> 32; };
  const auto item_of = [&](size_t at) -> Item& { return items[static_cast<u32>(order[at])]; };
  std::vector<Item> run;
  const auto read_run = [&](size_t begin, size_t end, u64 first, u64 last) {
    array.read_items(first * sizeof(Item), last - first + 1, run);
    for (size_t at = begin; at < end; ++at) item_of(at) = run[index_of(at) - first];
  };

  if (order.empty()) return items;
  if ((highest - lowest) * sizeof(Item) < kMaxRunBytes) {
    read_run(0, order.size(), lowest, highest);
  } else if (array.is_in_ram()) {
    for (size_t at = 0; at < order.size(); ++at) {
      array.read(index_of(at) * sizeof(Item), writable_object_bytes(item_of(at)));
    }
  } else {
    std::sort(order.begin(), order.end());
    for (size_t begin = 0, end = 1; begin < order.size(); begin = end++) {
      while (end < order.size() && (index_of(end) - index_of(end - 1)) * sizeof(Item) < kGapBytes &&
             (index_of(end) - index_of(begin)) * sizeof(Item) < kMaxRunBytes) {
        ++end;
      }
      read_run(begin, end, index_of(begin), index_of(end - 1));
    }
  }
  return items;
}

template <typename Item>
std::vector<Item> IndexedMesh::at_corners(const Scratch& array, size_t kind, size_t block,
                                          const Faces& faces) const {
  const auto copy = regrouped_.find(&array);
  return copy != regrouped_.end() ? copy->second.gather<Item>(block)
                                  : gather<Item>(array, faces.corners, kind);
}

}  // namespace octavo
