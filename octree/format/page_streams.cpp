#include "octree/format/page_streams.h"

#include <zstd.h>

#include "octree/base/io/file.h"

namespace octavo {
namespace {

constexpr int kCompressionLevel = 1;
// A shorter stream is not worth the entropy tables of a block of its own.
constexpr size_t kLeastBlockBytes = 96;

// The content starts with the size of each stream but the last.
using Sizes = std::array<u16, kStreamCount - 1>;

template <auto kCreate, auto kFree>
auto* thread_context() {
  thread_local const std::unique_ptr<std::remove_pointer_t<decltype(kCreate())>, decltype(kFree)>
      context(kCreate(), kFree);
  if (!context) throw std::bad_alloc();
  return context.get();
}

size_t checked(size_t result) {
  if (ZSTD_isError(result) != 0) throw Error("zstd: {}", ZSTD_getErrorName(result));
  return result;
}

}  // namespace

std::vector<u8> StreamWriter::finish() {
  std::array<std::span<const u8>, kStreamCount> streams;
  for (size_t stream = 0; stream < kStreamCount; ++stream)
    streams[stream] = {start_of(stream), ends_[stream]};
  Sizes sizes{};
  size_t left = sizeof sizes;
  for (size_t stream = 0; stream < sizes.size(); ++stream)
    left += sizes[stream] = static_cast<u16>(streams[stream].size());

  ZSTD_CCtx* context = thread_context<ZSTD_createCCtx, ZSTD_freeCCtx>();
  std::array<u8, kMaxStoredPageBytes> stored;
  ZSTD_outBuffer output{stored.data(), stored.size(), 0};
  const auto begin_frame = [&](int compression_level) {
    checked(ZSTD_CCtx_reset(context, ZSTD_reset_session_only));
    checked(ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, compression_level));
    checked(ZSTD_CCtx_setPledgedSrcSize(context, left));
  };
  const auto add = [&](std::span<const u8> bytes) {
    if (bytes.empty()) return;
    ZSTD_inBuffer input{bytes.data(), bytes.size(), 0};
    ZSTD_EndDirective then = bytes.size() < kLeastBlockBytes ? ZSTD_e_continue : ZSTD_e_flush;
    if ((left -= bytes.size()) == 0) then = ZSTD_e_end;
    if (checked(ZSTD_compressStream2(context, &output, &input, then)) != 0)
      throw Error("zstd: a page grew past its bound");
  };
  begin_frame(kCompressionLevel);
  add(object_bytes(sizes));
  for (size_t stream = 0; stream < sizes.size(); ++stream) add(streams[stream]);
  // Indices are mostly noise. Where they shrink little, decoding them is not worth its time.
  const std::span<const u8> indices = streams[kIndices];
  const size_t indices_start = output.pos;
  for (const int compression_level : {kCompressionLevel, ZSTD_minCLevel()}) {
    if (indices.empty()) break;
    output.pos = indices_start;
    left = indices.size();
    begin_frame(compression_level);
    add(indices);
    if (10 * (output.pos - indices_start) < 9 * indices.size()) break;
  }
  return {stored.data(), stored.data() + output.pos};
}

size_t decompress(std::span<const u8> stored, std::span<u8> plain) {
  return checked(ZSTD_decompressDCtx(thread_context<ZSTD_createDCtx, ZSTD_freeDCtx>(), plain.data(),
                                     plain.size(), stored.data(), stored.size()));
}

StreamReader::StreamReader(std::span<const u8> stored) {
  const size_t size = decompress(stored, std::span(plain_).first(kMaxPlainPageBytes));
  std::fill_n(&plain_[size], kSlackBytes, 0);
  next_[kIndices] = plain_.data();
  ends_[kIndices] = &plain_[size];
  Sizes sizes{};
  std::memcpy(sizes.data(), take(kIndices, sizeof sizes), sizeof sizes);
  for (size_t stream = 0; stream < sizes.size(); ++stream) {
    next_[stream] = take(kIndices, sizes[stream]);
    ends_[stream] = next_[kIndices];
  }
}

void StreamReader::throw_cut_short(size_t stream) {
  throw Error("its stream {} is cut short", stream);
}

void StreamReader::finish() const {
  for (size_t stream = 0; stream < kStreamCount; ++stream) {
    if (left(stream) > 0) throw Error("its stream {} does not match its cells", stream);
  }
}

}  // namespace octavo
