#include "octree/format/page_codec.h"

#include <zstd.h>

#include <cstring>
#include <memory>

#include "octree/base/error.h"
#include "octree/base/io/file.h"

namespace octavo {
namespace {

constexpr int kCompressionLevel = 1;

ZSTD_CCtx* thread_compressor() {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                  ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  return context.get();
}

ZSTD_DCtx* thread_decompressor() {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                  ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  return context.get();
}

size_t checked(size_t result) {
  if (ZSTD_isError(result) != 0) throw Error("zstd: {}", ZSTD_getErrorName(result));
  return result;
}

// Fills the records of a page whose cells are in place. Returns where its details end.
template <u32 kChannels>
size_t lay_out_records(const u8* planes, u32 level, u32 cell_count, PageWords page) {
  constexpr u32 kPlanes = kChannels * CHANNEL_RECORD_BYTES;
  u8* bytes = writable_bytes_of(std::span<u64>(page)).data();
  size_t detail = size_t{cell_count} * cell_words(level) * WORD_BYTES;
  // A table, because modes vary from leaf to leaf and branches on them would be mispredicted.
  static const auto kModes = [] {
    std::array<std::array<std::uint16_t, 2>, 256> modes{};
    for (u32 mode = 0; mode < modes.size(); ++mode) {
      modes[mode] = {static_cast<std::uint16_t>(mode_table_bytes(mode)),
                     static_cast<std::uint16_t>(mode_index_bits(mode))};
    }
    return modes;
  }();
  for (u32 cell = 0; cell < cell_count; ++cell) {
    u8* record = bytes + record_position(cell, kChannels);
    for (size_t plane = 0; plane < kPlanes; ++plane)
      record[plane] = planes[plane * cell_count + cell];
    record[kPlanes] = static_cast<u8>(detail);
    record[kPlanes + 1] = static_cast<u8>(detail >> 8);
    const u32 children = count_bits(page[size_t{cell} * cell_words(level)]);
    for (u32 channel = 0; channel < kChannels; ++channel) {
      const auto [table_bytes, index_bits] = kModes[record[channel * CHANNEL_RECORD_BYTES + 3]];
      detail += table_bytes + (index_bits * children + 7) / 8;
    }
  }
  return detail;
}

}  // namespace

std::vector<u8> encode_page(const CellRun& cells, u32 level, u32 channels) {
  const size_t cell_count = cells.words.size() / cell_words(level);
  const size_t plane_count = size_t{channels} * CHANNEL_RECORD_BYTES;
  std::vector<u8> planes(cells.records.size());
  for (size_t plane = 0; plane < plane_count; ++plane) {
    for (size_t cell = 0; cell < cell_count; ++cell) {
      planes[plane * cell_count + cell] = cells.records[cell * plane_count + plane];
    }
  }

  ZSTD_CCtx* context = thread_compressor();
  const std::span<const u8> words = bytes_of(std::span(cells.words));
  std::array<u8, kMaxStoredPageBytes> stored;
  ZSTD_outBuffer output{stored.data(), stored.size(), 0};
  const auto begin_frame = [&](size_t bytes, int compression_level) {
    checked(ZSTD_CCtx_reset(context, ZSTD_reset_session_only));
    checked(ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, compression_level));
    checked(ZSTD_CCtx_setPledgedSrcSize(context, bytes));
  };
  // Each section is a block of its own, so that it gets its own entropy tables.
  const auto add_section = [&](std::span<const u8> section, bool is_last) {
    ZSTD_inBuffer input{section.data(), section.size(), 0};
    if (checked(ZSTD_compressStream2(context, &output, &input,
                                     is_last ? ZSTD_e_end : ZSTD_e_flush)) != 0) {
      throw Error("zstd: a page grew past its bound");
    }
  };
  begin_frame(words.size() + planes.size(), kCompressionLevel);
  add_section(words, channels == 0);
  for (size_t channel = 0; channel < channels; ++channel) {
    const size_t channel_bytes = cell_count * CHANNEL_RECORD_BYTES;
    add_section(std::span(planes).subspan(channel * channel_bytes, channel_bytes),
                channel + 1 == channels);
  }
  // Details are mostly noise. Where they shrink little, decoding them is not worth its time.
  const size_t details_start = output.pos;
  for (const int compression_level : {kCompressionLevel, ZSTD_minCLevel()}) {
    if (cells.details.empty()) break;
    output.pos = details_start;
    begin_frame(cells.details.size(), compression_level);
    add_section(cells.details, true);
    if (5 * (output.pos - details_start) < 4 * cells.details.size()) break;
  }
  return {stored.data(), stored.data() + output.pos};
}

void decode_page(std::span<const u8> stored, u32 level, u32 cell_count, u32 channels,
                 PageWords page) {
  const size_t cells_bytes = size_t{cell_count} * cell_words(level) * WORD_BYTES;
  const size_t planes_bytes = size_t{cell_count} * channels * CHANNEL_RECORD_BYTES;
  const size_t records_bytes = size_t{cell_count} * record_bytes(channels);
  std::array<u8, PAGE_BYTES> plain;
  const size_t plain_bytes = checked(ZSTD_decompressDCtx(
      thread_decompressor(), plain.data(), plain.size(), stored.data(), stored.size()));
  if (plain_bytes < cells_bytes + planes_bytes ||
      plain_bytes - planes_bytes + records_bytes > PAGE_BYTES) {
    throw Error("its {} bytes do not match its {} cells", plain_bytes, cell_count);
  }

  u8* bytes = writable_bytes_of(std::span<u64>(page)).data();
  const u8* planes = plain.data() + cells_bytes;
  const size_t details_end = plain_bytes - planes_bytes;
  std::memcpy(bytes, plain.data(), cells_bytes);
  std::memcpy(bytes + cells_bytes, planes + planes_bytes, details_end - cells_bytes);
  std::memset(bytes + details_end, 0, PAGE_BYTES - records_bytes - details_end);

  static constexpr std::array kLayOut = {lay_out_records<1>, lay_out_records<2>,
                                         lay_out_records<3>};
  const size_t claimed_end =
      channels == 0 ? cells_bytes : kLayOut[channels - 1](planes, level, cell_count, page);
  if (claimed_end != details_end) throw Error("its attribute modes do not match its size");
}

}  // namespace octavo
