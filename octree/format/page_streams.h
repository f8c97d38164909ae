// A stored page is a number of byte streams, each of one kind of value, in zstd frames.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "octree/base/error.h"
#include "octree/format/cells.h"

namespace octavo {

/// No stream of a full page, nor all of them together, is larger.
constexpr size_t kMaxPlainPageBytes = PAGE_BYTES * 3 / 2;
/// zstd's bound for that, with room for one block a stream.
constexpr u32 kMaxStoredPageBytes = kMaxPlainPageBytes + 1024;

/// In their stored order. Those with a 3 are one for colours, one for normals and one for the rest.
enum Stream : size_t {
  kShapes,
  kShapeTops,
  kShapeIndices,
  kShapeIndexEnds,
  kSymmetries,
  kLinks,
  kSlabs,
  kContourNormals,
  kContourMiddles,
  kContourFlags,
  kPresence,
  kSplits,
  kDetailNormals,
  kDetailMiddles,
  kDetailFlags,
  kMeans3,
  kModes3 = kMeans3 + 3,
  kTables3 = kModes3 + 3,
  kIndices = kTables3 + 3,
  kStreamCount
};

/// Collects the streams of one page after another.
class StreamWriter {
 public:
  StreamWriter() : bytes_(new u8[kStreamCount * PAGE_BYTES]) {}

  /// Starts a page.
  void restart() {
    for (size_t stream = 0; stream < kStreamCount; ++stream) ends_[stream] = start_of(stream);
  }
  void put(size_t stream, u64 byte) { *ends_[stream]++ = static_cast<u8>(byte); }
  void put(size_t stream, std::span<const u8> bytes) {
    ends_[stream] = std::copy(bytes.begin(), bytes.end(), ends_[stream]);
  }
  /// Returns the stored page.
  std::vector<u8> finish();

 private:
  [[nodiscard]] u8* start_of(size_t stream) { return &bytes_[stream * PAGE_BYTES]; }

  std::unique_ptr<u8[]> bytes_;  // NOLINT(modernize-avoid-c-arrays): most of it is never touched
  std::array<u8*, kStreamCount> ends_{};
};

/// Throws when a stream ends too soon.
class StreamReader {
 public:
  /// So many bytes may be read past what take() gives.
  static constexpr size_t kSlackBytes = 16;

  explicit StreamReader(std::span<const u8> stored);

  const u8* take(size_t stream, size_t count) {
    if (count > left(stream)) throw_cut_short(stream);
    return std::exchange(next_[stream], next_[stream] + count);
  }
  u32 get(size_t stream) { return *take(stream, 1); }
  [[nodiscard]] size_t left(size_t stream) const {
    return static_cast<size_t>(ends_[stream] - next_[stream]);
  }
  /// Throws unless all were read.
  void finish() const;

 private:
  [[noreturn]] static void throw_cut_short(size_t stream);

  std::array<u8, kMaxPlainPageBytes + kSlackBytes> plain_;
  std::array<const u8*, kStreamCount> next_{};
  std::array<const u8*, kStreamCount> ends_{};
};

/// The joined content of zstd frames. Returns its size.
size_t decompress(std::span<const u8> stored, std::span<u8> plain);

}  // namespace octavo
