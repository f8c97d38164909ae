#include "octree/format/mask_codec.h"

#include <algorithm>

namespace octavo {
namespace {

// Lower indices take one byte.
constexpr u32 kShortIndices = 224;
constexpr u32 kSymmetryCount = 64;

constexpr u64 swap_bits(u64 mask, u64 lower, u32 distance) {
  const u64 differing = (mask ^ mask >> distance) & lower;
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

u64 stepped(u64 mask, size_t step, bool is_taken = true) {
  for (const auto& [lower, distance] : kSteps[step])
    mask = swap_bits(mask, lower & -u64{is_taken}, distance);
  return mask;
}

// Takes the steps whose bits are set, the lowest first.
u64 oriented(u64 shape, u32 symmetry) {
#pragma GCC unroll 6
  for (size_t step = 0; step < kSteps.size(); ++step)
    shape = stepped(shape, step, (symmetry >> step & 1) != 0);
  return shape;
}

struct Oriented {
  u64 mask = 0;
  u64 shape = 0;
  u32 symmetry = 0;
};

// The shape is the least of the mask's 48 forms.
Oriented find_shape(u64 mask) {
  Oriented best{mask, mask, 0};
  for (const u32 exchanges : {0U, 8U, 16U, 24U, 48U, 56U}) {
    u64 form = mask;
    for (size_t step = 5; step >= 3; --step)
      form = stepped(form, step, (exchanges >> step & 1) != 0);
    u32 mirrors = 0;
#pragma GCC unroll 8
    for (const u32 step : {0U, 1U, 0U, 2U, 0U, 1U, 0U, 2U}) {
      if (form < best.shape) best = {mask, form, exchanges | mirrors};
      form = stepped(form, step);
      mirrors ^= 1U << step;
    }
  }
  return best;
}

size_t hash_of(u64 mask, int bits) {
  return (mask ^ mask >> 29) * 0x9E3779B97F4A7C15 >> (64 - bits);
}

const Oriented& cached_shape(u64 mask) {
  constexpr int kCacheBits = 14;
  thread_local std::vector<Oriented> cache(size_t{1} << kCacheBits);
  Oriented& cached = cache[hash_of(mask, kCacheBits)];
  if (cached.mask != mask) cached = find_shape(mask);
  return cached;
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
  ShapeList list;
  std::vector<u16> shape_of_cell(words.size() / stride);
  for (size_t cell = 0; cell < shape_of_cell.size(); ++cell) {
    const Oriented& found = cached_shape(words[cell * stride]);
    shape_of_cell[cell] = list.add(found.shape);
    streams.put(kSymmetries, found.symmetry);
  }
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
  for (size_t cell = 0; cell < cell_count; ++cell) {
    u32 index = indices[cell];
    if (index >= kShortIndices)
      index = kShortIndices + (index - kShortIndices) * 256 + streams.get(kShapeIndexEnds);
    if (index >= shapes.size() || symmetries[cell] >= kSymmetryCount)
      throw Error("the mask of cell {} is impossible", cell);
    words[cell * stride] = oriented(shapes[index], symmetries[cell]);
  }
}

}  // namespace octavo
