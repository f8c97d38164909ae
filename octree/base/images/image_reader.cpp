#include "octree/base/images/image_reader.h"

#include "octree/base/color.h"

namespace octavo {
namespace {

using namespace std::string_view_literals;

std::unique_ptr<ImageDecoder> decoder_for(ImageStream& stream) {
  std::string start(12, '\0');
  stream.read(writable_bytes_of(std::span(start)));
  stream.position = 0;
  if (start.starts_with("\x89PNG")) return make_png_decoder(stream);
  if (start.starts_with("\xFF\xD8")) return make_jpeg_decoder(stream);
  if (start.starts_with("RIFF") && start.ends_with("WEBP")) return make_webp_decoder(stream);
  if (start.starts_with("II") || start.starts_with("MM\0"sv)) return make_tiff_decoder(stream);
  if (start.starts_with("v/1\x01")) return make_exr_decoder(stream);
  return make_stb_decoder(stream);
}

u32 to_rgba(const glm::vec4& premultiplied) {
  const float alpha = premultiplied.w > 0 ? std::min(premultiplied.w, 1.0F) : 0;
  const Float4 light{premultiplied.x, premultiplied.y, premultiplied.z, 0};
  return Srgb::tables().from_linear(alpha > 0 ? light / alpha : light) | round_positive(alpha * 255)
                                                                             << 24;
}

glm::vec3 to_light(u32 rgba) {
  const Float4 light = Srgb::tables().to_linear(rgba & 0xFFFFFF);
  return {light[0], light[1], light[2]};
}

// A sink of rows that hands them to `visit` with each pixel converted.
template <typename Pixel, typename Convert>
auto converting(const std::function<void(std::span<const Pixel>)>& visit, Convert convert) {
  return [&visit, convert, converted = std::vector<Pixel>()](auto row) mutable {
    converted.resize(row.size());
    std::ranges::transform(row, converted.begin(), convert);
    visit(converted);
  };
}

}  // namespace

ImageStream::ImageStream(const Path& path, const Scratch* embedded)
    : embedded_(embedded),
      size_(embedded != nullptr ? embedded->size() : file_.emplace(File::open(path)).size()) {}

size_t ImageStream::read(std::span<u8> bytes) noexcept {
  if (failure_ || position >= size_) return 0;
  bytes = bytes.first(std::min<u64>(bytes.size(), size_ - position));
  try {
    file_ ? file_->read(position, bytes) : embedded_->read(position, bytes);
  } catch (...) {
    failure_ = std::current_exception();
    position = size_;
    return 0;
  }
  position += bytes.size();
  return bytes.size();
}

void ImageStream::rethrow_failure() const {
  if (failure_) std::rethrow_exception(failure_);
}

ImageReader::ImageReader(std::string_view role, const Path& path, const Scratch* embedded)
    : name_(fmt::format("{} {}", role, path.string())), stream_(path, embedded) {
  try {
    decoder_ = decoder_for(stream_);
    if (std::min(size().x, size().y) < 1) throw Error("it has no pixels");
  } catch (const Error& cause) {
    fail(cause);
  }
  stream_.rethrow_failure();
  if (std::max(size().x, size().y) > kMaxSide)
    throw Error("{} is {}x{}, and the limit is {} a side", name_, size().x, size().y, kMaxSide);
}

// A decoder takes a failed read for the end of the file.
void ImageReader::fail(const Error& cause) const {
  stream_.rethrow_failure();
  throw Error("cannot read {}: {}", name_, cause.what());
}

u64 ImageReader::decoding_bytes() const {
  constexpr u64 kRowBytesPerPixel = 256;
  return decoder_->working_bytes + size().x * kRowBytesPerPixel;
}

void ImageReader::decode(const RowSink& sink) {
  // What the caller throws, such as a full disk, is no fault of the image.
  bool is_in_sink = false;
  const auto watched = [&](const auto& take) {
    return [&](auto row) {
      is_in_sink = true;
      take(row);
      is_in_sink = false;
    };
  };
  try {
    decoder_->decode({watched(sink.bytes), watched(sink.light)});
  } catch (const Error& cause) {
    if (is_in_sink) throw;
    fail(cause);
  }
  stream_.rethrow_failure();
}

void ImageReader::read_rgba(const std::function<void(std::span<const u32>)>& visit) {
  decode({visit, converting(visit, to_rgba)});
}

void ImageReader::read_light(const std::function<void(std::span<const glm::vec3>)>& visit) {
  decode({converting(visit, to_light),
          converting(visit, [](const glm::vec4& light) { return glm::vec3(light); })});
}

}  // namespace octavo
