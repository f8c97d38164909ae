#include "octree/format/version1.h"

#include "octree/base/io/file.h"
#include "octree/format/page_streams.h"

namespace octavo {
namespace {

// Version 1 allows palettes of over 64 values, in the modes that shades have now. No release
// wrote them. A size that fits no page refuses them.
constexpr u32 kRefused = 2 * PAGE_BYTES;

// Fills the records of a page whose cells are in place. Returns where its blocks end.
template <u32 kChannels>
size_t lay_out_records(const u8* planes, u32 level, u32 cell_count, PageWords page) {
  constexpr u32 kPlanes = kChannels * HEAD_BYTES;
  u8* record = writable_bytes_of(std::span<u64>(page)).data() + PAGE_BYTES;
  size_t block = size_t{cell_count} * cell_words(level) * WORD_BYTES;
  for (u32 cell = 0; cell < cell_count; ++cell) {
    record -= version1_record_bytes(kChannels);
    for (size_t plane = 0; plane < kPlanes; ++plane)
      record[plane] = planes[plane * cell_count + cell];
    record[kPlanes] = static_cast<u8>(block);
    record[kPlanes + 1] = static_cast<u8>(block >> 8);
    const u32 children = count_bits(page[size_t{cell} * cell_words(level)]);
    for (u32 channel = 0; channel < kChannels; ++channel) {
      const u32 mode = record[channel * HEAD_BYTES + 3];
      const auto [table_bytes, index_bits] = kModeSizes[mode];
      block += ((mode & (MODE_LINE | MODE_SHADES)) == MODE_SHADES ? kRefused : table_bytes) +
               (index_bits * children + 7) / 8;
    }
  }
  return block;
}

}  // namespace

void decode_version1_page(std::span<const u8> stored, u32 level, u32 cell_count, u32 channels,
                          PageWords page) {
  const size_t cells_bytes = size_t{cell_count} * cell_words(level) * WORD_BYTES;
  const size_t planes_bytes = size_t{cell_count} * channels * HEAD_BYTES;
  const size_t all_records =
      channels == 0 ? 0 : size_t{cell_count} * version1_record_bytes(channels);
  std::array<u8, PAGE_BYTES> plain;
  const size_t plain_bytes = decompress(stored, plain);
  if (plain_bytes < cells_bytes + planes_bytes ||
      plain_bytes - planes_bytes + all_records > PAGE_BYTES) {
    throw Error("its {} bytes do not match its {} cells", plain_bytes, cell_count);
  }

  u8* bytes = writable_bytes_of(std::span<u64>(page)).data();
  const u8* planes = plain.data() + cells_bytes;
  const size_t blocks_end = plain_bytes - planes_bytes;
  std::memcpy(bytes, plain.data(), cells_bytes);
  std::memcpy(bytes + cells_bytes, planes + planes_bytes, blocks_end - cells_bytes);
  std::memset(bytes + blocks_end, 0, PAGE_BYTES - all_records - blocks_end);

  static constexpr std::array kLayOut = {lay_out_records<1>, lay_out_records<2>,
                                         lay_out_records<3>};
  const size_t claimed_end =
      channels == 0 ? cells_bytes : kLayOut[channels - 1](planes, level, cell_count, page);
  if (claimed_end != blocks_end) throw Error("its attribute modes do not match its size");
}

}  // namespace octavo
