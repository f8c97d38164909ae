// Image file formats, behind one interface that gives rows. Errors name the cause, not the image.
#pragma once

#include <functional>
#include <glm/vec2.hpp>
#include <glm/vec4.hpp>

#include "octree/base/error.h"
#include "octree/base/io/scratch.h"

namespace octavo {

/// The bytes of an image, in a file or in scratch space, for a library that reads through
/// callbacks.
class ImageStream {
 public:
  /// Reads from `embedded` unless that is null.
  ImageStream(const Path& path, const Scratch* embedded);

  [[nodiscard]] u64 size() const { return size_; }
  /// Fills as much of `bytes` as there is, and returns the count. It never throws: after a failure,
  /// the stream has ended.
  size_t read(std::span<u8> bytes) noexcept;
  /// Throws the failure of an earlier read, if there was one.
  void rethrow_failure() const;

  u64 position = 0;

 private:
  const Scratch* embedded_;
  std::optional<File> file_;
  u64 size_;
  std::exception_ptr failure_;
};

/// Takes each row from the top, in the form that is nearest to the file's.
struct RowSink {
  std::function<void(std::span<const u32>)> bytes;  // sRGB with red lowest, and straight alpha
  std::function<void(std::span<const glm::vec4>)> light;  // linear, and premultiplied by alpha
};

/// Making one reads the header. The stream must outlive it.
class ImageDecoder {
 public:
  ImageDecoder() = default;
  ImageDecoder(const ImageDecoder&) = delete;
  ImageDecoder& operator=(const ImageDecoder&) = delete;
  virtual ~ImageDecoder() = default;

  /// Call it once at most.
  virtual void decode(const RowSink& sink) = 0;

  glm::uvec2 size{0};
  u64 working_bytes = 0;  // the most that decode() holds, beside a few rows

 protected:
  [[nodiscard]] u64 pixel_count() const { return u64{size.x} * size.y; }
  /// For pixels that are whole rows.
  void send_rows(std::span<const u32> pixels, const RowSink& sink) const {
    for (; !pixels.empty(); pixels = pixels.subspan(size.x)) sink.bytes(pixels.first(size.x));
  }
};

inline Error cut_short_error() { return Error("it is cut short"); }

std::unique_ptr<ImageDecoder> make_png_decoder(ImageStream& stream);
std::unique_ptr<ImageDecoder> make_jpeg_decoder(ImageStream& stream);
std::unique_ptr<ImageDecoder> make_webp_decoder(ImageStream& stream);
std::unique_ptr<ImageDecoder> make_tiff_decoder(ImageStream& stream);
std::unique_ptr<ImageDecoder> make_exr_decoder(ImageStream& stream);
/// For BMP, TGA, GIF, PSD, PNM and Radiance HDR, which it decodes whole.
std::unique_ptr<ImageDecoder> make_stb_decoder(ImageStream& stream);

}  // namespace octavo
