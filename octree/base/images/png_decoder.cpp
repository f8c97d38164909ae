#include <spng.h>

#include "octree/base/images/decoder.h"

namespace octavo {
namespace {

void check(int code) {
  if (code == SPNG_OK || code == SPNG_EOI) return;
  if (code == SPNG_EMEM) throw std::bad_alloc();
  if (code == SPNG_IO_EOF) throw cut_short_error();
  throw Error("it is damaged: {}", spng_strerror(code));
}

class PngDecoder : public ImageDecoder {
 public:
  explicit PngDecoder(ImageStream& stream) {
    if (!context_) throw std::bad_alloc();
    const auto read = [](spng_ctx*, void* user, void* bytes, size_t count) -> int {
      const size_t got = static_cast<ImageStream*>(user)->read({static_cast<u8*>(bytes), count});
      return got == count ? SPNG_OK : SPNG_IO_EOF;
    };
    check(spng_set_png_stream(context_.get(), read, &stream));
    spng_ihdr header{};
    check(spng_get_ihdr(context_.get(), &header));
    size = {header.width, header.height};
    is_interlaced_ = header.interlace_method != 0;
    if (is_interlaced_) working_bytes = pixel_count() * sizeof(u32);
  }

  void decode(const RowSink& sink) override {
    std::vector<u32> pixels(is_interlaced_ ? pixel_count() : size.x);
    const size_t bytes = pixels.size() * sizeof(u32);
    check(spng_decode_image(context_.get(), pixels.data(), bytes, SPNG_FMT_RGBA8,
                            SPNG_DECODE_TRNS | (is_interlaced_ ? 0 : SPNG_DECODE_PROGRESSIVE)));
    for (u64 done = 0; done < pixel_count(); done += pixels.size()) {
      if (!is_interlaced_) check(spng_decode_row(context_.get(), pixels.data(), bytes));
      send_rows(pixels, sink);
    }
    // The checksum of the last pixels is read with what follows them.
    check(spng_decode_chunks(context_.get()));
  }

 private:
  std::unique_ptr<spng_ctx, void (*)(spng_ctx*)> context_{spng_ctx_new(0), spng_ctx_free};
  bool is_interlaced_ = false;
};

}  // namespace

std::unique_ptr<ImageDecoder> make_png_decoder(ImageStream& stream) {
  return std::make_unique<PngDecoder>(stream);
}

}  // namespace octavo
