#include "scenes/importers/common/regrouped_array.h"

#include <cstring>
#include <numeric>
#include <unordered_set>

#include "octree/base/io/parallel.h"
#include "scenes/importers/common/indexed_mesh.h"

namespace octavo {
namespace {

// Asks for items of one range to be copied to `position`. Their offsets in the range follow it.
struct Request {
  u64 position;
  u64 count;
};

}  // namespace

// The distinct indices of a block, in the order of their ranges.
struct RegroupedArray::Distinct {
  // A block ends with the face that fills it, and each face has one more entry than corners.
  static_assert(4 * Source::kBlockTriangles + IndexedMesh::kMaxFaceCorners < kNoSlot);

  void find(std::span<const u32> indices, u32 range_items, size_t range_count) {
    const std::vector<u32> seen = number_in_order_of_use(indices);
    range_starts.assign(range_count + 1, 0);
    for (const u32 index : seen) ++range_starts[index / range_items + 1];
    std::partial_sum(range_starts.begin(), range_starts.end(), range_starts.begin());
    std::vector<u32> next = range_starts;
    std::vector<Slot> sorted_slot(seen.size());
    offsets.resize(seen.size());
    for (size_t at = 0; at < seen.size(); ++at) {
      sorted_slot[at] = static_cast<Slot>(next[seen[at] / range_items]++);
      offsets[sorted_slot[at]] = seen[at] % range_items;
    }
    for (Slot& slot : slots) slot = slot == kNoSlot ? kNoSlot : sorted_slot[slot];
  }

  // Fills `slots`, through a hash table with linear probing. Returns the index of each.
  std::vector<u32> number_in_order_of_use(std::span<const u32> indices) {
    std::vector<Slot> table(size_t{1} << 16, kNoSlot);
    std::vector<u32> seen;
    slots.assign(indices.size(), kNoSlot);
    for (size_t at = 0; at < indices.size(); ++at) {
      if (indices[at] == kNoIndex) continue;
      auto place = static_cast<std::uint16_t>(indices[at] * 0x9E3779B1U >> 16);
      while (table[place] != kNoSlot && seen[table[place]] != indices[at]) ++place;
      if (table[place] == kNoSlot) {
        table[place] = static_cast<Slot>(seen.size());
        seen.push_back(indices[at]);
      }
      slots[at] = table[place];
    }
    return seen;
  }

  size_t block = 0;
  std::vector<Slot> slots;
  std::vector<u32> offsets;       // of each slot's item, in its range
  std::vector<u32> range_starts;  // among the slots
};

bool RegroupedArray::is_needed(const Scratch& array, size_t item_bytes, size_t block_count,
                               const IndicesOf& indices_of) {
  constexpr size_t kJudgedBlocks = 8;
  constexpr u64 kPageBytes = 4096;
  // A block of a mesh in order touches a few dozen.
  constexpr size_t kMostPagesPerBlock = 200;
  if (array.is_in_ram() || block_count < kJudgedBlocks) return false;
  size_t page_count = 0;
  for (size_t sample = 0; sample < kJudgedBlocks; ++sample) {
    std::unordered_set<u64> pages;
    for (const u32 index : indices_of(sample * block_count / kJudgedBlocks))
      pages.insert(index * item_bytes / kPageBytes);
    page_count += pages.size();
  }
  return page_count > kJudgedBlocks * kMostPagesPerBlock;
}

RegroupedArray::RegroupedArray(const Scratch& array, size_t item_bytes, size_t block_count,
                               const IndicesOf& indices_of, Workspace& workspace)
    : copy_(workspace.scratch) {
  const auto range_items =
      static_cast<u32>(std::min<u64>(workspace.plan.cap_bytes / 4 / item_bytes, kNoIndex));
  const u64 range_bytes = range_items * item_bytes;
  std::vector<Scratch> requests;
  while (requests.size() * range_bytes < array.size()) requests.emplace_back(workspace.scratch);

  std::vector<Distinct> slots(pipeline_slot_count());
  size_t next = 0;
  const auto find = [&](size_t slot) {
    slots[slot].find(indices_of(slots[slot].block), range_items, requests.size());
  };
  const auto ask = [&](size_t slot) {
    const Distinct& own = slots[slot];
    groups_.push_back(
        {copy_.size(), static_cast<u32>(own.slots.size()), static_cast<u32>(own.offsets.size())});
    copy_.append(own.slots);
    for (size_t range = 0; range < requests.size(); ++range) {
      const Request request{copy_.size(), own.range_starts[range + 1] - own.range_starts[range]};
      if (request.count == 0) continue;
      copy_.append_room(request.count * item_bytes);
      Scratch& list = requests[range];
      list.write(list.size(), object_bytes(request));
      list.write(list.size(),
                 bytes_of(std::span(own.offsets).subspan(own.range_starts[range], request.count)));
    }
    workspace.reporter.advance(1);
  };
  workspace.reporter.begin_phase("regrouping", block_count, "blocks");
  run_pipeline([&](size_t slot) { return (slots[slot].block = next++) < block_count; },
               {{Stage::kParallel, find}, {Stage::kInOrder, ask}});

  std::vector<u8> range;
  for (size_t index = 0; index < requests.size(); ++index) {
    const u64 start = index * range_bytes;
    array.read_items(start, std::min(range_bytes, array.size() - start), range);
    answer(requests[index], range, item_bytes);
  }
}

void RegroupedArray::answer(const Scratch& requests, std::span<const u8> range,
                            size_t item_bytes) const {
  struct Answer {
    Request request{};
    std::vector<u32> offsets;
    std::vector<u8> items;
  };
  std::vector<Answer> slots(pipeline_slot_count());
  u64 position = 0;
  const auto take_request = [&](size_t slot) {
    if (position == requests.size()) return false;
    Answer& own = slots[slot];
    requests.read(position, writable_object_bytes(own.request));
    requests.read_items(position + sizeof(Request), own.request.count, own.offsets);
    position += sizeof(Request) + own.request.count * sizeof(u32);
    return true;
  };
  const auto copy = [&](size_t slot) {
    Answer& own = slots[slot];
    own.items.resize(own.offsets.size() * item_bytes);
    for (size_t at = 0; at < own.offsets.size(); ++at)
      std::memcpy(&own.items[at * item_bytes], &range[own.offsets[at] * item_bytes], item_bytes);
    copy_.overwrite(own.request.position, own.items);
  };
  run_pipeline(take_request, {{Stage::kParallel, copy}, {Stage::kInOrder, [](size_t) {}}});
}

}  // namespace octavo
