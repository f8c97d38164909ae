// stb_image_write, compiled here with libdeflate in place of its own compressor.
#include <libdeflate.h>

#include <cstdlib>
#include <memory>

#include "renderer/image.h"

namespace {

// With the Up filter, level 1 is five times as fast as stb's defaults and gives smaller files.
constexpr int kCompressionLevel = 1;
constexpr int kUpFilter = 2;

unsigned char* compress_zlib(const unsigned char* data, int size, int* compressed_size,
                             int /*quality*/) {
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(kCompressionLevel), libdeflate_free_compressor);
  const size_t bound = libdeflate_zlib_compress_bound(nullptr, static_cast<size_t>(size));
  auto* compressed = static_cast<unsigned char*>(compressor ? std::malloc(bound) : nullptr);
  if (compressed != nullptr) {
    *compressed_size = static_cast<int>(libdeflate_zlib_compress(
        compressor.get(), data, static_cast<size_t>(size), compressed, bound));
  }
  return compressed;
}

}  // namespace

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#define STBIW_ZLIB_COMPRESS compress_zlib
#define STBIW_CRC32(data, size) libdeflate_crc32(0, data, static_cast<size_t>(size))
#include <stb_image_write.h>

namespace octavo {

void write_png(const Image& image, OutputFile& output) {
  [[maybe_unused]] static const int filter = stbi_write_force_png_filter = kUpFilter;
  const glm::ivec2 size = image.size;
  int bytes = 0;
  const std::unique_ptr<u8, decltype(&std::free)> png(
      stbi_write_png_to_mem(image.rgb.data(), 0, size.x, size.y, 3, &bytes), std::free);
  if (!png) throw std::bad_alloc();
  output.append(std::span<const u8>(png.get(), static_cast<size_t>(bytes)));
}

}  // namespace octavo
