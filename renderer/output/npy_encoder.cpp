#include <fmt/core.h>

#include "renderer/output/encoder.h"

namespace octavo {
namespace {

class NpyEncoder : public Encoder {
 public:
  // Version 1.0: the magic, the header's length, and a header padded so that the data is aligned.
  NpyEncoder(const Raster& raster, OutputFile& output) : output_(output) {
    constexpr size_t kHeaderBytes = 118;
    const size_t channels = raster.channels.size();
    const std::string fields = fmt::format(
        "{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}{}), }}", raster.size.y,
        raster.size.x, channels > 1 ? fmt::format(", {}", channels) : "");
    output.append(fmt::format("\x93NUMPY\x01{:c}{:c}{:c}{:<{}}\n", 0, kHeaderBytes, 0, fields,
                              kHeaderBytes - 1));
  }

  void add_rows(std::span<const u8> rows) override { output_.append(rows); }

 private:
  OutputFile& output_;
};

}  // namespace

std::unique_ptr<Encoder> make_npy_encoder(const Raster& raster, OutputFile& output) {
  return std::make_unique<NpyEncoder>(raster, output);
}

}  // namespace octavo
