// Image file formats, behind one interface that takes rows.
#pragma once

#include <glm/vec2.hpp>
#include <memory>

#include "octree/base/io/output_file.h"
#include "scenes/scene.h"

namespace octavo {

/// The shape of rows: channels are interleaved, and samples are in the host's byte order.
struct Raster {
  enum class Sample { kByte, kShort, kHalf, kFloat };

  glm::uvec2 size;
  std::string_view channels;  // a letter for each, as OpenEXR will name it
  Sample sample;

  [[nodiscard]] size_t sample_bytes() const {
    if (sample == Sample::kByte) return 1;
    return sample == Sample::kFloat ? 4 : 2;
  }
  [[nodiscard]] size_t row_bytes() const { return size.x * channels.size() * sample_bytes(); }
};

/// Up to this many pixels, a PNG is encoded whole, which is three times as fast. The limit is
/// fixed, so that no budget changes a file's bytes.
constexpr u64 kMostWholePixels = u64{1} << 23;

class Encoder {
 public:
  virtual ~Encoder() = default;
  /// Whole rows, from the top. The file is complete after the last.
  virtual void add_rows(std::span<const u8> rows) = 0;
};

// The output must outlive the encoder.

/// For bytes. It holds the whole image until the last row.
std::unique_ptr<Encoder> make_stb_encoder(Format format, const Raster& raster, OutputFile& output);
/// For bytes and shorts.
std::unique_ptr<Encoder> make_row_png_encoder(const Raster& raster, OutputFile& output);
/// For halves and floats. It compresses on `threads` others, or on the caller's.
std::unique_ptr<Encoder> make_exr_encoder(const Raster& raster, OutputFile& output, u32 threads);
/// What each of those holds: two blocks of 16 rows, raw, reordered and compressed.
constexpr u64 kExrRowsPerThread = 96;
/// For floats.
std::unique_ptr<Encoder> make_npy_encoder(const Raster& raster, OutputFile& output);

}  // namespace octavo
