#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfOutputFile.h>
#include <ImfThreading.h>

#include "renderer/output/encoder.h"

namespace octavo {
namespace {

// OpenEXR writes its table of rows in a destructor, which swallows errors, so they are kept here.
class Stream : public Imf::OStream {
 public:
  explicit Stream(const File& file) : Imf::OStream(file.name().c_str()), file_(file) {}

  void write(const char* bytes, int count) override {
    try {
      file_.write(position_, bytes_of(std::span(bytes, static_cast<size_t>(count))));
    } catch (...) {
      failure = std::current_exception();
    }
    position_ += static_cast<u64>(count);
  }
  u64 tellp() override { return position_; }
  void seekp(u64 position) override { position_ = position; }

  std::exception_ptr failure;

 private:
  const File& file_;
  u64 position_ = 0;
};

class ExrEncoder : public Encoder {
 public:
  ExrEncoder(const Raster& raster, OutputFile& output, u32 threads)
      : raster_(raster),
        type_(raster.sample == Raster::Sample::kHalf ? Imf::HALF : Imf::FLOAT),
        stream_(output.file()) {
    Imf::Header header(static_cast<int>(raster.size.x), static_cast<int>(raster.size.y));
    header.zipCompressionLevel() = 1;
    for (const char name : raster.channels)
      header.channels().insert(std::string(1, name), Imf::Channel(type_));
    const auto count = static_cast<int>(threads);
    if (count > Imf::globalThreadCount()) Imf::setGlobalThreadCount(count);
    file_ = std::make_unique<Imf::OutputFile>(stream_, header, count);
  }

  void add_rows(std::span<const u8> rows) override {
    const int top = file_->currentScanLine();
    const auto count = static_cast<int>(rows.size() / raster_.row_bytes());
    const size_t channels = raster_.channels.size();
    Imf::FrameBuffer slices;
    for (size_t channel = 0; channel < channels; ++channel) {
      slices.insert(std::string(1, raster_.channels[channel]),
                    Imf::Slice::Make(type_, &rows[channel * raster_.sample_bytes()],
                                     Imath::V2i(0, top), raster_.size.x, count,
                                     channels * raster_.sample_bytes(), raster_.row_bytes()));
    }
    file_->setFrameBuffer(slices);
    file_->writePixels(count);
    if (top + count == static_cast<int>(raster_.size.y)) file_.reset();
    if (stream_.failure) std::rethrow_exception(stream_.failure);
  }

 private:
  Raster raster_;
  Imf::PixelType type_;
  Stream stream_;
  std::unique_ptr<Imf::OutputFile> file_;
};

}  // namespace

std::unique_ptr<Encoder> make_exr_encoder(const Raster& raster, OutputFile& output, u32 threads) {
  return std::make_unique<ExrEncoder>(raster, output, threads);
}

}  // namespace octavo
