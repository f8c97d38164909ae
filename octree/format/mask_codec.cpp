#include "octree/format/mask_codec.h"

#include <algorithm>

#include "octree/format/grid.h"

namespace octavo {
namespace {

// Lower indices take one byte.
constexpr u32 kShortIndices = 224;
constexpr u32 kSymmetryCount = 64;

// Two masks, which are turned at once.
using Masks = u64 __attribute__((vector_size(16)));

Masks swap_bits(Masks mask, Masks lower, u32 distance) {
  const Masks differing = (mask ^ mask >> distance) & lower;
  return mask ^ differing ^ differing << distance;
}

// Step 0, 1 or 2 mirrors X, Y or Z. Step 3 exchanges X and Y, 4 Y and Z, and 5 X and Y again.
// Each is two exchanges of bits, and undoes itself.
struct Exchange {
  u64 lower;
  u32 distance;
};
constexpr std::array<std::array<Exchange, 2>, 6> kSteps = {{
    {{{0x5555555555555555, 1}, {0x3333333333333333, 2}}},
    {{{0x0F0F0F0F0F0F0F0F, 4}, {0x00FF00FF00FF00FF, 8}}},
    {{{0x0000FFFF0000FFFF, 16}, {0x00000000FFFFFFFF, 32}}},
    {{{0x0A0A0A0A0A0A0A0A, 3}, {0x00CC00CC00CC00CC, 6}}},
    {{{0x0000F0F00000F0F0, 12}, {0x00000000FF00FF00, 24}}},
    {{{0x0A0A0A0A0A0A0A0A, 3}, {0x00CC00CC00CC00CC, 6}}},
}};

// In the lanes whose symmetry has the step's bit.
template <size_t kStep>
Masks stepped(Masks masks, Masks symmetries) {
  const Masks is_taken = -(symmetries >> kStep & 1);
  constexpr Exchange kFirst = kSteps[kStep][0];
  constexpr Exchange kSecond = kSteps[kStep][1];
  return swap_bits(swap_bits(masks, is_taken & kFirst.lower, kFirst.distance),
                   is_taken & kSecond.lower, kSecond.distance);
}

// Takes those of the steps that each mask's symmetry has. `masks` has an even size.
template <size_t... kOrder>
void turn(std::span<u64> masks, const u8* symmetries) {
  for (size_t at = 0; at < masks.size(); at += 2) {
    Masks two{masks[at], masks[at + 1]};
    const Masks steps{symmetries[at], symmetries[at + 1]};
    ((two = stepped<kOrder>(two, steps)), ...);
    std::memcpy(&masks[at], &two, sizeof two);
  }
}

// Undone, it leaves the centroid below the centre on each axis: least so on X, and most on Z.
u8 symmetry_of(u64 mask) {
  const u64 sums = child_sums(mask);
  // The lowest bit tells the side, and those above it the distance.
  const auto key = [&](u32 shift) {
    const int offset =
        2 * static_cast<int>(sums >> shift & 0xFFFF) - 3 * static_cast<int>(sums >> 48);
    return static_cast<u32>(2 * std::abs(offset)) + u32{offset > 0};
  };
  std::array keys = {key(0), key(16), key(32)};
  u32 symmetry = 0;
#pragma GCC unroll 3
  for (const u32 step : {5U, 4U, 3U}) {
    const size_t axis = step == 4 ? 1 : 0;
    const u32 first = keys[axis];
    const u32 second = keys[axis + 1];
    symmetry |= u32{first > second} << step;
    keys[axis] = std::min(first, second);
    keys[axis + 1] = std::max(first, second);
  }
  return static_cast<u8>(symmetry | (keys[0] & 1) | (keys[1] & 1) << 1 | (keys[2] & 1) << 2);
}

size_t hash_of(u64 mask, int bits) {
  return (mask ^ mask >> 29) * 0x9E3779B97F4A7C15 >> (64 - bits);
}

// The different shapes of a page, as they first come.
class ShapeList {
 public:
  u16 add(u64 shape) {
    size_t at = hash_of(shape, kTableBits);
    while (table_[at] != 0 && shapes[table_[at] - 1U] != shape) at = (at + 1) % table_.size();
    if (table_[at] == 0) {
      shapes.push_back(shape);
      counts.push_back(0);
      table_[at] = static_cast<u16>(shapes.size());
    }
    const auto index = static_cast<u16>(table_[at] - 1);
    ++counts[index];
    return index;
  }

  std::vector<u64> shapes;
  std::vector<u16> counts;

 private:
  static constexpr int kTableBits = PAGE_SHIFT + 1;
  std::array<u16, size_t{1} << kTableBits> table_{};
};

}  // namespace

void encode_masks(std::span<const u64> words, size_t stride, StreamWriter& streams) {
  std::vector<u16> shape_of_cell(words.size() / stride);
  std::vector<u64> masks((shape_of_cell.size() + 1) / 2 * 2);
  std::vector<u8> symmetries(masks.size());
  for (size_t cell = 0; cell < shape_of_cell.size(); ++cell)
    symmetries[cell] = symmetry_of(masks[cell] = words[cell * stride]);
  streams.put(kSymmetries, std::span(symmetries).first(shape_of_cell.size()));
  turn<5, 4, 3, 2, 1, 0>(masks, symmetries.data());
  ShapeList list;
  for (size_t cell = 0; cell < shape_of_cell.size(); ++cell)
    shape_of_cell[cell] = list.add(masks[cell]);
  // The commonest get the short indices.
  std::vector<u32> order(list.shapes.size());
  for (u32 at = 0; at < order.size(); ++at) order[at] = (PAGE_WORDS - list.counts[at]) << 16 | at;
  if (order.size() > kShortIndices) {
    std::vector<u32> ranked = order;
    std::nth_element(ranked.begin(), ranked.begin() + kShortIndices, ranked.end());
    std::stable_partition(order.begin(), order.end(),
                          [&](u32 key) { return key < ranked[kShortIndices]; });
  }
  std::vector<u32> index_of(order.size());
  for (u32 index = 0; index < order.size(); ++index) index_of[order[index] &= 0xFFFF] = index;
  // The top bytes are apart, since a stream's size has 16 bits.
  for (u32 shift = 0; shift < 64; shift += 8) {
    for (const u32 at : order)
      streams.put(shift < 56 ? kShapes : kShapeTops, list.shapes[at] >> shift);
  }
  for (const u16 shape : shape_of_cell) {
    const u32 index = index_of[shape];
    streams.put(kShapeIndices,
                index < kShortIndices ? index : kShortIndices + (index - kShortIndices) / 256);
    if (index >= kShortIndices) streams.put(kShapeIndexEnds, index - kShortIndices);
  }
}

void decode_masks(StreamReader& streams, size_t stride, std::span<u64> words) {
  const size_t cell_count = words.size() / stride;
  std::vector<u64> shapes(streams.left(kShapeTops));
  for (u32 shift = 0; shift < 64; shift += 8) {
    const u8* plane = streams.take(shift < 56 ? kShapes : kShapeTops, shapes.size());
    for (size_t at = 0; at < shapes.size(); ++at) shapes[at] |= u64{plane[at]} << shift;
  }
  const u8* indices = streams.take(kShapeIndices, cell_count);
  const u8* symmetries = streams.take(kSymmetries, cell_count);
  const u8* ends = streams.take(
      kShapeIndexEnds,
      static_cast<size_t>(std::count_if(indices, indices + cell_count,
                                        [](u8 index) { return index >= kShortIndices; })));
  std::vector<u64> masks((cell_count + 1) / 2 * 2);
  for (size_t cell = 0; cell < cell_count; ++cell) {
    // Without a branch, which would be mispredicted.
    const u32 is_long = u32{indices[cell] >= kShortIndices};
    const u32 index = indices[cell] + is_long * ((indices[cell] - kShortIndices) * 255 + *ends);
    ends += is_long;
    if (index >= shapes.size() || symmetries[cell] >= kSymmetryCount)
      throw Error("the mask of cell {} is impossible", cell);
    masks[cell] = shapes[index];
  }
  turn<0, 1, 2, 3, 4, 5>(masks, symmetries);
  for (size_t cell = 0; cell < cell_count; ++cell) words[cell * stride] = masks[cell];
}

}  // namespace octavo
