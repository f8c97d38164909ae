#pragma once

#include <glm/vec3.hpp>

#include "octree/base/images/decoder.h"

namespace octavo {

/// An image in any format that Octavo reads, told by its content and not by its name. One that is
/// damaged or cut short throws an Error that names it.
class ImageReader {
 public:
  static constexpr u32 kMaxSide = 32768;

  /// Reads the header, from `embedded` unless that is null. Messages call the image `role`.
  ImageReader(std::string_view role, const Path& path, const Scratch* embedded = nullptr);

  [[nodiscard]] glm::uvec2 size() const { return decoder_->size; }
  /// The peak memory of reading it.
  [[nodiscard]] u64 decoding_bytes() const;

  // Each gives every row, from the top. Call one of them, once.

  /// As sRGB with red lowest, and straight alpha.
  void read_rgba(const std::function<void(std::span<const u32>)>& visit);
  /// In linear light, without alpha.
  void read_light(const std::function<void(std::span<const glm::vec3>)>& visit);

 private:
  void decode(const RowSink& sink);
  [[noreturn]] void fail(const Error& cause) const;

  std::string name_;
  ImageStream stream_;
  std::unique_ptr<ImageDecoder> decoder_;
};

}  // namespace octavo
