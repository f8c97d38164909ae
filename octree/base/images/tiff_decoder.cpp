#include <tiffio.h>

#include "octree/base/color.h"
#include "octree/base/images/decoder.h"

namespace octavo {
namespace {

ImageStream& stream_of(thandle_t handle) { return *static_cast<ImageStream*>(handle); }

tmsize_t read_bytes(thandle_t handle, void* bytes, tmsize_t count) {
  return static_cast<tmsize_t>(
      stream_of(handle).read({static_cast<u8*>(bytes), static_cast<size_t>(count)}));
}

toff_t seek(thandle_t handle, toff_t offset, int from) {
  ImageStream& stream = stream_of(handle);
  if (from == SEEK_SET) return stream.position = offset;
  return stream.position = offset + (from == SEEK_CUR ? stream.position : stream.size());
}

u32 with_straight_alpha(u32 rgba) {
  const auto alpha = static_cast<float>(std::max(rgba >> 24, 1U));
  const Float4 color = unpack_bytes(rgba) * (255 / alpha) + 0.5F;
  return pack_bytes(__builtin_convertvector(color < 255 ? color : Float4{} + 255, Int4)) |
         (rgba & 0xFF000000);
}

// It decodes a strip or a row of tiles at a time.
class TiffDecoder : public ImageDecoder {
 public:
  explicit TiffDecoder(ImageStream& stream) {
    open(stream);
    // libtiff would multiply straight alpha into the colours, and lose those of clear pixels.
    std::uint16_t extra_count = 0;
    const std::uint16_t* extras = nullptr;
    TIFFGetFieldDefaulted(file_.get(), TIFFTAG_EXTRASAMPLES, &extra_count, &extras);
    if (extra_count > 0) {
      is_premultiplied_ = extras[0] == EXTRASAMPLE_ASSOCALPHA;
      std::vector<std::uint16_t> claimed(extras, extras + extra_count);
      if (claimed[0] == EXTRASAMPLE_UNASSALPHA) claimed[0] = EXTRASAMPLE_ASSOCALPHA;
      TIFFSetField(file_.get(), TIFFTAG_EXTRASAMPLES, extra_count, claimed.data());
    }
    check(TIFFRGBAImageBegin(&image_, file_.get(), 1, message_.data()) != 0);
    begun_.reset(&image_);
    image_.req_orientation = ORIENTATION_TOPLEFT;
    size = {image_.width, image_.height};
    const bool is_tiled = TIFFIsTiled(file_.get()) != 0;
    TIFFGetFieldDefaulted(file_.get(), is_tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP,
                          &band_rows_);
    band_rows_ = std::max(std::min(band_rows_, size.y), 1U);
    // A piece is held as it is stored and decompressed, for each plane if there are several.
    const u64 piece = is_tiled ? TIFFTileSize64(file_.get()) : TIFFStripSize64(file_.get());
    working_bytes = u64{size.x} * band_rows_ * sizeof(u32) +
                    std::min(piece, u64{1} << 48) * (image_.isContig != 0 ? 2 : 5);
  }

  void decode(const RowSink& sink) override {
    const bool starts_at_bottom =
        image_.orientation == ORIENTATION_BOTLEFT || image_.orientation == ORIENTATION_BOTRIGHT ||
        image_.orientation == ORIENTATION_LEFTBOT || image_.orientation == ORIENTATION_RIGHTBOT;
    const auto band_count = static_cast<u32>(divide_up(size.y, band_rows_));
    std::vector<u32> band;
    for (u32 index = 0; index < band_count; ++index) {
      const u32 first = (starts_at_bottom ? band_count - 1 - index : index) * band_rows_;
      const u32 rows = std::min(band_rows_, size.y - first);
      band.resize(size_t{rows} * size.x);
      image_.row_offset = static_cast<int>(first);
      check(TIFFRGBAImageGet(&image_, band.data(), size.x, rows) != 0);
      if (is_premultiplied_) std::ranges::transform(band, band.begin(), with_straight_alpha);
      send_rows(band, sink);
    }
  }

 private:
  void open(ImageStream& stream) {
    const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(
        TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
    if (!options) throw std::bad_alloc();
    const auto keep = [](TIFF*, void* user, const char*, const char* format, va_list values) {
      auto& message = static_cast<TiffDecoder*>(user)->message_;
      std::vsnprintf(message.data(), message.size(), format, values);
      return 1;
    };
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep, this);
    TIFFOpenOptionsSetWarningHandlerExtR(
        options.get(), [](auto...) { return 1; }, nullptr);
    file_.reset(TIFFClientOpenExt(
        "TIFF", "rm", &stream, read_bytes, read_bytes, seek, [](thandle_t) { return 0; },
        [](thandle_t handle) { return stream_of(handle).size(); }, nullptr, nullptr,
        options.get()));
    check(file_ != nullptr);
  }

  void check(bool has_succeeded) const {
    if (!has_succeeded) throw Error("{}", message_[0] != 0 ? message_.data() : "it is damaged");
  }

  std::array<char, 1024> message_{};  // of the size that libtiff writes to
  std::unique_ptr<TIFF, void (*)(TIFF*)> file_{nullptr, TIFFClose};
  TIFFRGBAImage image_{};
  std::unique_ptr<TIFFRGBAImage, void (*)(TIFFRGBAImage*)> begun_{nullptr, TIFFRGBAImageEnd};
  u32 band_rows_ = 0;
  bool is_premultiplied_ = false;
};

}  // namespace

std::unique_ptr<ImageDecoder> make_tiff_decoder(ImageStream& stream) {
  return std::make_unique<TiffDecoder>(stream);
}

}  // namespace octavo
