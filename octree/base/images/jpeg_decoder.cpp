#include "octree/base/images/decoder.h"
// These two need <cstdio> first, and then each other in this order.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "octree/base/color.h"

namespace octavo {
namespace {

// libjpeg's error handler must not return. It is written to be left at any point.
[[noreturn]] void throw_message(j_common_ptr info) {
  if (info->err->msg_code == JERR_OUT_OF_MEMORY) throw std::bad_alloc();
  std::array<char, JMSG_LENGTH_MAX> text{};
  info->err->format_message(info, text.data());
  throw Error("{}", text.data());
}

// After these warnings, libjpeg makes pixels up.
void throw_if_corrupt(j_common_ptr info, int level) {
  const int code = info->err->msg_code;
  if (level < 0 && (code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE ||
                    code == JWRN_MUST_RESYNC || code == JWRN_BOGUS_PROGRESSION))
    throw_message(info);
}

// Inks are stored inverted, as Adobe's programs write them.
u32 from_cmyk(u32 inks) {
  const Float4 color = unpack_bytes(inks) * static_cast<float>(inks >> 24) / 255 + 0.5F;
  return pack_bytes(__builtin_convertvector(color, Int4)) | 0xFF000000;
}

class JpegDecoder : public ImageDecoder {
 public:
  explicit JpegDecoder(ImageStream& stream) : stream_(stream) {
    info_.err = jpeg_std_error(&errors_);
    errors_.error_exit = throw_message;
    errors_.emit_message = throw_if_corrupt;
    jpeg_create_decompress(&info_);
    info_.client_data = this;
    info_.src = &source_;
    source_.init_source = source_.term_source = [](j_decompress_ptr) {};
    source_.fill_input_buffer = fill;
    source_.skip_input_data = skip;
    source_.resync_to_restart = jpeg_resync_to_restart;
    jpeg_read_header(&info_, TRUE);
    size = {info_.image_width, info_.image_height};
    // A progressive file is held as coefficients until its last scan.
    for (int part = 0; jpeg_has_multiple_scans(&info_) != 0 && part < info_.num_components;
         ++part) {
      const jpeg_component_info& component = info_.comp_info[part];
      working_bytes +=
          sizeof(JBLOCK) * (component.width_in_blocks + 4) * (component.height_in_blocks + 4);
    }
  }

  void decode(const RowSink& sink) override {
    const bool is_cmyk = info_.num_components == 4;
    info_.out_color_space = is_cmyk ? JCS_CMYK : JCS_EXT_RGBA;
    jpeg_start_decompress(&info_);
    std::vector<u32> row(size.x);
    while (info_.output_scanline < size.y) {
      u8* bytes = writable_bytes_of(std::span(row)).data();
      jpeg_read_scanlines(&info_, &bytes, 1);
      if (is_cmyk) std::ranges::transform(row, row.begin(), from_cmyk);
      sink.bytes(row);
    }
  }

 private:
  struct Decompressor : jpeg_decompress_struct {
    Decompressor() : jpeg_decompress_struct{} {}
    Decompressor(const Decompressor&) = delete;
    Decompressor& operator=(const Decompressor&) = delete;
    ~Decompressor() { jpeg_destroy_decompress(this); }
  };

  static boolean fill(j_decompress_ptr info) {
    auto& self = *static_cast<JpegDecoder*>(info->client_data);
    self.source_.next_input_byte = self.buffer_.data();
    self.source_.bytes_in_buffer = self.stream_.read(self.buffer_);
    if (self.source_.bytes_in_buffer == 0) throw cut_short_error();
    return TRUE;
  }

  static void skip(j_decompress_ptr info, long count) {
    auto& self = *static_cast<JpegDecoder*>(info->client_data);
    self.stream_.position += static_cast<u64>(std::max(count, 0L)) - self.source_.bytes_in_buffer;
    self.source_.bytes_in_buffer = 0;
  }

  ImageStream& stream_;
  std::array<u8, 64 * kKiB> buffer_{};
  jpeg_error_mgr errors_{};
  jpeg_source_mgr source_{};
  Decompressor info_;
};

}  // namespace

std::unique_ptr<ImageDecoder> make_jpeg_decoder(ImageStream& stream) {
  return std::make_unique<JpegDecoder>(stream);
}

}  // namespace octavo
