#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfRgbaFile.h>

#include <algorithm>
#include <map>

#include "octree/base/images/decoder.h"

namespace octavo {
namespace {

class ExrStream : public Imf::IStream {
 public:
  explicit ExrStream(ImageStream& stream) : Imf::IStream("the image"), stream_(stream) {}

  bool read(char* bytes, int count) override {
    const std::span wanted(bytes, static_cast<size_t>(count));
    if (stream_.read(writable_bytes_of(wanted)) < wanted.size())
      throw Iex::InputExc("It is cut short.");
    return stream_.position < stream_.size();
  }
  std::uint64_t tellg() override { return stream_.position; }
  void seekg(std::uint64_t position) override { stream_.position = position; }

 private:
  ImageStream& stream_;
};

// The channels of a part that share a prefix, such as "ViewLayer.Combined.".
struct ExrLayer {
  [[nodiscard]] bool has_color() const {
    return channels.contains("r") && channels.contains("g") && channels.contains("b");
  }
  // The picture itself has no prefix, or one of the names that renderers give it.
  [[nodiscard]] int rank() const {
    if (!has_color()) return channels.contains("y") || channels.size() == 1 ? 1 : 0;
    if (prefix.empty()) return 4;
    return std::ranges::any_of(std::array{"combined.", "beauty.", "rgba.", "rgb."},
                               [&](const char* name) { return prefix.ends_with(name); })
               ? 3
               : 2;
  }

  int part = 0;
  std::string prefix;
  std::map<std::string, std::string> channels;  // the full names, by their last part in lower case
};

ExrLayer picture_in(const Imf::MultiPartInputFile& file) {
  ExrLayer best;
  for (int part = 0; part < file.parts(); ++part) {
    std::map<std::string, ExrLayer> layers;
    const Imf::ChannelList& list = file.header(part).channels();
    for (auto channel = list.begin(); channel != list.end(); ++channel) {
      const std::string name = lower_case(channel.name());
      const std::string prefix = name.substr(0, name.rfind('.') + 1);
      ExrLayer& layer = layers.try_emplace(prefix, ExrLayer{part, prefix, {}}).first->second;
      layer.channels[name.substr(prefix.size())] = channel.name();
    }
    for (const auto& [prefix, layer] : layers) {
      if (layer.rank() > best.rank()) best = layer;
    }
  }
  if (best.rank() == 0) throw Error("no layer of it has the channels R, G and B, or Y");
  return best;
}

class ExrDecoder : public ImageDecoder {
 public:
  explicit ExrDecoder(ImageStream& stream)
      : stream_(stream), file_(stream_, 0), layer_(picture_in(file_)) {
    const Imf::Header& header = file_.header(layer_.part);
    window_ = header.dataWindow();
    size = {window_.size().x + 1, window_.size().y + 1};
    // A block of rows is held as it is stored, while it is decompressed, and after that.
    u64 block_rows = header.compression() == Imf::DWAB_COMPRESSION ? 256 : 32;
    if (header.hasTileDescription()) block_rows = header.tileDescription().ySize;
    for (auto at = header.channels().begin(); at != header.channels().end(); ++at)
      working_bytes += 4 * block_rows * size.x * sizeof(float);
  }

  void decode(const RowSink& sink) override try {
    std::vector<glm::vec4> row(size.x, glm::vec4(1));
    layer_.channels.contains("ry") ? read_chroma(row, sink) : read_floats(row, sink);
  } catch (const Iex::BaseExc& cause) {
    throw Error("{}", cause.what());
  }

 private:
  // As floats, since a half cannot hold the sun.
  void read_floats(std::span<glm::vec4> row, const RowSink& sink) {
    Imf::FrameBuffer buffer;
    const auto put = [&](const std::string& channel, int lane) {
      // With a stride of 0, each row lands in the same place.
      char* start = reinterpret_cast<char*>(&row[0][lane]);
      buffer.insert(channel,
                    Imf::Slice(Imf::FLOAT, start - window_.min.x * kPixelBytes, kPixelBytes, 0));
    };
    const auto& channels = layer_.channels;
    const bool is_grey = !layer_.has_color();
    if (is_grey) {
      put(channels.contains("y") ? channels.at("y") : channels.begin()->second, 0);
    } else {
      for (int lane = 0; lane < 3; ++lane) put(channels.at({"rgb"[lane]}), lane);
    }
    if (channels.contains("a") && channels.size() > 1) put(channels.at("a"), 3);
    Imf::InputPart part(file_, layer_.part);
    part.setFrameBuffer(buffer);
    for (int y = window_.min.y; y <= window_.max.y; ++y) {
      part.readPixels(y);
      if (is_grey) {
        for (glm::vec4& pixel : row) pixel.y = pixel.z = pixel.x;
      }
      sink.light(row);
    }
  }

  // Only this interface turns luminance and subsampled chroma into colours.
  void read_chroma(std::span<glm::vec4> row, const RowSink& sink) {
    stream_.seekg(0);
    Imf::RgbaInputFile file(stream_, 0);
    std::vector<Imf::Rgba> halves(size.x);
    file.setFrameBuffer(halves.data() - window_.min.x, 1, 0);
    for (int y = window_.min.y; y <= window_.max.y; ++y) {
      file.readPixels(y);
      std::ranges::transform(halves, row.begin(), [](const Imf::Rgba& pixel) {
        return glm::vec4(float{pixel.r}, float{pixel.g}, float{pixel.b}, float{pixel.a});
      });
      sink.light(row);
    }
  }

  static constexpr std::ptrdiff_t kPixelBytes = sizeof(glm::vec4);

  ExrStream stream_;
  Imf::MultiPartInputFile file_;
  ExrLayer layer_;
  Imath::Box2i window_;
};

}  // namespace

std::unique_ptr<ImageDecoder> make_exr_decoder(ImageStream& stream) try {
  return std::make_unique<ExrDecoder>(stream);
} catch (const Iex::BaseExc& cause) {
  throw Error("{}", cause.what());
}

}  // namespace octavo
