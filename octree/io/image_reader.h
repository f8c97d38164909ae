#pragma once

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include "octree/io/scratch.h"

namespace octavo {

/// An image in any format of stb_image, which by itself would take a failed read or an early end
/// for black pixels. Here both throw.
class ImageReader {
 public:
  template <typename Pixel>
  using Pixels = std::unique_ptr<Pixel, void (*)(void*)>;

  /// Reads the header, from `embedded` unless that is null. Messages call the image `role`.
  ImageReader(std::string_view role, const Path& path, const Scratch* embedded = nullptr);

  [[nodiscard]] glm::ivec2 size() const { return size_; }
  [[nodiscard]] u64 file_bytes() const { return file_bytes_; }
  /// Whether it has more than 8 bits a sample.
  bool is_deep();

  /// Top row first, as sRGB with red lowest, or in linear light.
  Pixels<u32> read_rgba();
  Pixels<glm::vec3> read_light();

 private:
  template <typename Decode>
  auto run(const Decode& decode);
  template <typename Pixel, typename Load>
  Pixels<Pixel> load(const Load& load_from_callbacks, int components);
  int read(std::span<u8> bytes);

  std::string name_;
  const Scratch* embedded_;
  std::optional<File> file_;
  u64 file_bytes_ = 0;
  glm::ivec2 size_{0};
  u64 position_ = 0;
  u64 missing_bytes_ = 0;  // that the decoder asked for
  std::exception_ptr failure_;
};

}  // namespace octavo
