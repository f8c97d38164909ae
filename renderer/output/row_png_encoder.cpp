#include <spng.h>

#include "octree/base/error.h"
#include "renderer/output/encoder.h"

namespace octavo {
namespace {

class RowPngEncoder : public Encoder {
 public:
  RowPngEncoder(const Raster& raster, OutputFile& output) : raster_(raster), output_(output) {
    if (!context_) throw std::bad_alloc();
    constexpr std::array<u8, 5> kTypeByChannels = {0, SPNG_COLOR_TYPE_GRAYSCALE, 0,
                                                   SPNG_COLOR_TYPE_TRUECOLOR,
                                                   SPNG_COLOR_TYPE_TRUECOLOR_ALPHA};
    spng_ihdr header{raster.size.x,
                     raster.size.y,
                     static_cast<u8>(8 * raster.sample_bytes()),
                     kTypeByChannels[raster.channels.size()],
                     0,
                     0,
                     0};
    check(spng_set_png_stream(context_.get(), write, this));
    check(spng_set_ihdr(context_.get(), &header));
    check(spng_set_option(context_.get(), SPNG_IMG_COMPRESSION_LEVEL, 1));
    check(spng_set_option(context_.get(), SPNG_FILTER_CHOICE, SPNG_FILTER_CHOICE_UP));
    check(spng_encode_image(context_.get(), nullptr, 0, SPNG_FMT_PNG,
                            SPNG_ENCODE_PROGRESSIVE | SPNG_ENCODE_FINALIZE));
  }

  void add_rows(std::span<const u8> rows) override {
    for (; !rows.empty(); rows = rows.subspan(raster_.row_bytes()))
      check(spng_encode_row(context_.get(), rows.data(), raster_.row_bytes()));
  }

 private:
  static int write(spng_ctx* /*context*/, void* user, void* data, size_t size) {
    auto& self = *static_cast<RowPngEncoder*>(user);
    try {
      self.output_.append(std::span(static_cast<const u8*>(data), size));
      return 0;
    } catch (...) {
      self.failure_ = std::current_exception();
      return SPNG_IO_ERROR;
    }
  }

  void check(int code) const {
    if (failure_) std::rethrow_exception(failure_);
    if (code != 0 && code != SPNG_EOI)
      throw Error("cannot encode {}: {}", output_.file().name(), spng_strerror(code));
  }

  Raster raster_;
  OutputFile& output_;
  std::exception_ptr failure_;
  std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)> context_{spng_ctx_new(SPNG_CTX_ENCODER),
                                                               spng_ctx_free};
};

}  // namespace

std::unique_ptr<Encoder> make_row_png_encoder(const Raster& raster, OutputFile& output) {
  return std::make_unique<RowPngEncoder>(raster, output);
}

}  // namespace octavo
