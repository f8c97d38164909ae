#include "renderer/image.h"

#include <algorithm>

#include "octree/error.h"

namespace octavo {

Image::Image(const ImageSettings& settings)
    : size(settings.size),
      rgb(settings.shading == Shading::kNone ? 0 : 3 * settings.pixel_count()),
      depths(settings.has_depth ? settings.pixel_count() : 0) {}

// stb_image_write holds the filtered rows and their compressed form beside the pixels.
u64 Image::peak_bytes(const ImageSettings& settings) {
  return settings.pixel_count() * (size_t{3} * 3 + (settings.has_depth ? sizeof(float) : 0));
}

void Image::paste(const TilePixels& tile) {
  for (size_t row = 0; row < tile.size.y; ++row) {
    const size_t from = row * tile.size.x;
    const size_t to = (tile.corner.y + row) * size.x + tile.corner.x;
    if (!depths.empty()) std::copy_n(&tile.depths[from], tile.size.x, &depths[to]);
    if (rgb.empty()) continue;
    u8* out = &rgb[3 * to];
    for (const u32 color : tile.colors.subspan(from, tile.size.x)) {
      *out++ = static_cast<u8>(color);
      *out++ = static_cast<u8>(color >> 8);
      *out++ = static_cast<u8>(color >> 16);
    }
  }
}

void write_depth_npy(const Image& image, OutputFile& output) {
  // Version 1.0: the magic, the header's length, and a header padded so that the data is aligned.
  constexpr size_t kHeaderBytes = 118;
  output.append(std::string_view("\x93NUMPY\x01\x00", 8));
  output.append(object_bytes(std::uint16_t{kHeaderBytes}));
  const std::string fields =
      fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}), }}", image.size.y,
                  image.size.x);
  output.append(fmt::format("{:<{}}\n", fields, kHeaderBytes - 1));
  output.append(bytes_of(std::span(image.depths)));
}

}  // namespace octavo
