#pragma once

#include <functional>

#include "octree/builder/input/source.h"
#include "octree/builder/input/workspace.h"

namespace octavo {

/// A copy of an array on disk, in which the items that each block of faces uses lie together. Where
/// faces refer to items all over the array, each would otherwise take a read of its own.
class RegroupedArray {
 public:
  /// The index at each corner of a block, or kNoIndex. It is called from any thread.
  using IndicesOf = std::function<std::vector<u32>(size_t block)>;

  /// Whether a copy would repay its making, going by a few blocks.
  static bool is_needed(const Scratch& array, size_t item_bytes, size_t block_count,
                        const IndicesOf& indices_of);

  /// It reads the array once, in ranges that fit the memory cap.
  RegroupedArray(const Scratch& array, size_t item_bytes, size_t block_count,
                 const IndicesOf& indices_of, Workspace& workspace);

  /// The item at each corner, or a default one for kNoIndex.
  template <typename Item>
  [[nodiscard]] std::vector<Item> gather(size_t block) const {
    const Group& group = groups_[block];
    std::vector<Slot> slots;
    std::vector<Item> distinct;
    copy_.read_items(group.position, group.corner_count, slots);
    copy_.read_items(group.position + slots.size() * sizeof(Slot), group.item_count, distinct);
    std::vector<Item> items(slots.size());
    for (size_t at = 0; at < slots.size(); ++at) {
      if (slots[at] != kNoSlot) items[at] = distinct[slots[at]];
    }
    return items;
  }

 private:
  // Counts a block's distinct items.
  using Slot = std::uint16_t;
  static constexpr Slot kNoSlot = 0xFFFF;

  // A slot for each corner, and then the distinct items.
  struct Group {
    u64 position;
    u32 corner_count;
    u32 item_count;
  };
  struct Distinct;

  void answer(const Scratch& requests, std::span<const u8> range, size_t item_bytes) const;

  Scratch copy_;
  std::vector<Group> groups_;
};

}  // namespace octavo
