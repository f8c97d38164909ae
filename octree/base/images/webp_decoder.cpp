#include <webp/decode.h>

#include "octree/base/images/decoder.h"

namespace octavo {
namespace {

// libwebp gives no rows, but it can crop. Each band costs the parsing of all above it, so they are
// large.
constexpr u32 kBandPixels = 1U << 24;
// Colour is interpolated between rows, so a band is decoded with some of its neighbours'.
constexpr u32 kMarginRows = 2;
constexpr int kLossy = 1;

void check(VP8StatusCode code) {
  if (code == VP8_STATUS_OK) return;
  if (code == VP8_STATUS_OUT_OF_MEMORY) throw std::bad_alloc();
  if (code == VP8_STATUS_NOT_ENOUGH_DATA) throw cut_short_error();
  throw Error("it is {}", code == VP8_STATUS_UNSUPPORTED_FEATURE ? "an animation" : "damaged");
}

class WebpDecoder : public ImageDecoder {
 public:
  explicit WebpDecoder(ImageStream& stream) : stream_(stream) {
    std::array<u8, 64> start{};
    WebPInitDecoderConfig(&config_);
    check(WebPGetFeatures(start.data(), stream.read(start), &config_.input));
    size = {config_.input.width, config_.input.height};
    band_rows_ = std::min(kBandPixels / size.x & ~1U, size.y);
    // Lossless pixels refer to earlier ones, and alpha may be coded like them. The start of a file
    // with metadata does not tell which kind it is.
    const bool is_lossy = config_.input.format == kLossy && config_.input.has_alpha == 0;
    working_bytes =
        stream.size() + u64{size.x} * band_rows_ * sizeof(u32) + (is_lossy ? 0 : 5 * pixel_count());
  }

  void decode(const RowSink& sink) override {
    std::vector<u8> file(stream_.size());
    stream_.position = 0;
    file.resize(stream_.read(file));
    std::vector<u32> band(size_t{size.x} * (band_rows_ + 2 * kMarginRows));
    config_.output.colorspace = MODE_RGBA;
    config_.output.is_external_memory = 1;
    config_.output.u.RGBA = {writable_bytes_of(std::span(band)).data(),
                             static_cast<int>(size.x * sizeof(u32)), band.size() * sizeof(u32)};
    config_.options.use_cropping = 1;
    config_.options.crop_width = config_.input.width;
    for (u32 first = 0; first < size.y; first += band_rows_) {
      const u32 rows = std::min(band_rows_, size.y - first);
      const u32 above = std::min(first, kMarginRows);
      config_.options.crop_top = static_cast<int>(first - above);
      config_.options.crop_height =
          static_cast<int>(above + std::min(rows + kMarginRows, size.y - first));
      check(WebPDecode(file.data(), file.size(), &config_));
      send_rows(std::span(band).subspan(size_t{above} * size.x, size_t{rows} * size.x), sink);
    }
  }

 private:
  ImageStream& stream_;
  WebPDecoderConfig config_{};
  u32 band_rows_ = 0;
};

}  // namespace

std::unique_ptr<ImageDecoder> make_webp_decoder(ImageStream& stream) {
  return std::make_unique<WebpDecoder>(stream);
}

}  // namespace octavo
