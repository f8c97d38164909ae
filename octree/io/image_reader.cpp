#include "octree/io/image_reader.h"

#include <stb_image.h>

#include <algorithm>

#include "octree/error.h"

namespace octavo {
namespace {

// stb_image asks for this much whenever it needs one byte.
constexpr size_t kBufferBytes = 128;
// It never leaves a row of a Radiance file that goes on in zeros, so a short file goes on in ones.
constexpr u64 kMostPaddingBytes = u64{8} * 32768;

}  // namespace

// Calls decode(callbacks, user) from the first byte. No exception passes through stb_image.
template <typename Decode>
auto ImageReader::run(const Decode& decode) {
  static constexpr stbi_io_callbacks kCallbacks = {
      [](void* user, char* data, int count) {
        return static_cast<ImageReader*>(user)->read(
            writable_bytes_of(std::span(data, static_cast<size_t>(count))));
      },
      [](void* user, int count) {
        auto& self = *static_cast<ImageReader*>(user);
        self.position_ = std::min(self.position_ + static_cast<u64>(count), self.file_bytes_);
      },
      [](void* user) {
        const auto& self = *static_cast<ImageReader*>(user);
        return self.position_ == self.file_bytes_ ? 1 : 0;
      }};
  position_ = missing_bytes_ = 0;
  auto result = decode(&kCallbacks, this);
  if (failure_) std::rethrow_exception(failure_);
  return result;
}

int ImageReader::read(std::span<u8> bytes) {
  if (bytes.empty()) return 0;
  if (position_ == file_bytes_) {
    bytes[0] = 1;
    return ++missing_bytes_ < kMostPaddingBytes ? 1 : 0;
  }
  const std::span present = bytes.first(std::min<u64>(bytes.size(), file_bytes_ - position_));
  if (bytes.size() != kBufferBytes) missing_bytes_ += bytes.size() - present.size();
  try {
    file_ ? file_->read(position_, present) : embedded_->read(position_, present);
  } catch (...) {
    failure_ = std::current_exception();
  }
  position_ = failure_ ? file_bytes_ : position_ + present.size();
  return static_cast<int>(present.size());
}

ImageReader::ImageReader(std::string_view role, const Path& path, const Scratch* embedded)
    : name_(fmt::format("{} {}", role, path.string())), embedded_(embedded) {
  file_bytes_ = embedded != nullptr ? embedded->size() : file_.emplace(File::open(path)).size();
  if (run([&](auto... source) {
        return stbi_info_from_callbacks(source..., &size_.x, &size_.y, nullptr);
      }) == 0)
    throw Error("cannot read {}: {}", name_, stbi_failure_reason());
  size_.y = std::abs(size_.y);  // a BMP's is negative if its top row is first
  if (std::min(size_.x, size_.y) < 1) throw Error("cannot read {}: it has no pixels", name_);
}

bool ImageReader::is_deep() {
  return run(stbi_is_16_bit_from_callbacks) != 0 || run(stbi_is_hdr_from_callbacks) != 0;
}

template <typename Pixel, typename Load>
ImageReader::Pixels<Pixel> ImageReader::load(const Load& load_from_callbacks, int components) {
  glm::ivec2 size(0);
  int stored_components = 0;
  Pixels<Pixel> pixels = run([&](auto... source) {
    return Pixels<Pixel>(reinterpret_cast<Pixel*>(load_from_callbacks(
                             source..., &size.x, &size.y, &stored_components, components)),
                         stbi_image_free);
  });
  if (missing_bytes_ > 0) throw Error("cannot read {}: it is cut short", name_);
  if (!pixels) throw Error("cannot read {}: {}", name_, stbi_failure_reason());
  if (size != size_) throw Error("cannot read {}: it is not of the size in its header", name_);
  return pixels;
}

ImageReader::Pixels<u32> ImageReader::read_rgba() { return load<u32>(stbi_load_from_callbacks, 4); }

ImageReader::Pixels<glm::vec3> ImageReader::read_light() {
  return load<glm::vec3>(stbi_loadf_from_callbacks, 3);
}

}  // namespace octavo
