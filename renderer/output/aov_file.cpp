#include "renderer/output/aov_file.h"

#include <cstring>

#include "octree/base/color.h"
#include "octree/base/error.h"
#include "octree/base/units.h"

namespace octavo {
namespace {

constexpr double kMostPngDepth = 65535;

// `value` may be wider than a pixel: the next one overwrites the rest.
template <typename Convert>
std::span<const u8> converted(size_t count, size_t pixel_bytes, std::vector<u8>& buffer,
                              const Convert& convert) {
  buffer.resize(count * pixel_bytes + sizeof convert(0));
  u8* out = buffer.data();
  for (size_t pixel = 0; pixel < count; ++pixel, out += pixel_bytes) {
    const auto value = convert(pixel);
    std::memcpy(out, &value, sizeof value);
  }
  return std::span(buffer).first(count * pixel_bytes);
}

// 0 means a miss, so no hit rounds to it.
std::uint16_t depth_steps(float depth, double scale) {
  const double steps = std::floor(depth * scale + 0.5);
  if (steps > kMostPngDepth) {
    throw Error(
        "a depth of {:.4g} is past the {:.4g} that a PNG holds: use a --depth-scale well under "
        "{:.3g}, or --aov-format npy",
        depth, kMostPngDepth / scale, kMostPngDepth / depth);
  }
  return static_cast<std::uint16_t>(depth > 0 ? std::max(steps, 1.0) : 0);
}

u32 normal_bytes(const glm::vec3& normal) {
  const glm::ivec3 bytes = normal * 127.5F + 128.0F;
  return pack_bytes(Int4{bytes.x, bytes.y, bytes.z, 0});
}

bool is_encoded_whole(Format format, const Raster& raster) {
  return format == Format::kJpeg ||
         (format == Format::kPng && raster.sample == Raster::Sample::kByte &&
          u64{raster.size.x} * raster.size.y <= kMostWholePixels);
}

}  // namespace

std::string_view name_of(Aov aov) {
  constexpr std::array kNames = {"color", "depth", "normal", "mask", "albedo"};
  return kNames[static_cast<size_t>(aov)];
}

std::string_view extension_of(Format format) {
  constexpr std::array kExtensions = {"png", "jpg", "exr", "npy"};
  return kExtensions[static_cast<size_t>(format)];
}

Raster AovFile::raster(glm::uvec2 size) const {
  using Sample = Raster::Sample;
  if (aov == Aov::kColor)
    return {size, has_alpha ? "RGBA" : "RGB",
            format == Format::kExr ? Sample::kHalf : Sample::kByte};
  const Sample in_png = aov == Aov::kDepth ? Sample::kShort : Sample::kByte;
  return {size, aov == Aov::kDepth || aov == Aov::kMask ? "Y" : "RGB",
          format == Format::kPng ? in_png : Sample::kFloat};
}

std::span<const u8> AovFile::rows_of(const Image& image, std::vector<u8>& buffer) const {
  const size_t pixel_bytes = raster({1, 1}).row_bytes();
  const auto each = [&](const auto& convert) {
    return converted(image.pixel_count(), pixel_bytes, buffer, convert);
  };
  const bool is_png = format == Format::kPng;
  const u32* colors = image.planes[kColorPlane].data();
  switch (aov) {
    case Aov::kColor:
      if (has_alpha) return bytes_of(std::span(image.planes[kColorPlane]));
      if (format == Format::kExr)
        return each([&](size_t at) { return std::array{colors[2 * at], colors[2 * at + 1]}; });
      return each([colors](size_t at) { return colors[at]; });
    case Aov::kDepth:
      if (is_png) return each([&](size_t at) { return depth_steps(image.depth(at), depth_scale); });
      if (is_for_nerfstudio)
        return each([&](size_t at) { return image.depth(at) * static_cast<float>(depth_scale); });
      return bytes_of(std::span(image.planes[kDepthPlane]));
    case Aov::kNormal:
      if (is_png)
        return each(
            [&](size_t at) { return image.albedo(at) != 0 ? normal_bytes(image.normal(at)) : 0; });
      return each([&](size_t at) { return image.normal(at); });
    case Aov::kMask:
      if (is_png) return each([&](size_t at) { return image.albedo(at) >> 24; });
      return each([&](size_t at) { return image.albedo(at) != 0 ? 1.0F : 0.0F; });
    case Aov::kAlbedo:
      if (is_png) return each([&](size_t at) { return image.albedo(at); });
      return each(
          [&, &srgb = Srgb::tables()](size_t at) { return srgb.to_linear(image.albedo(at)); });
  }
  return {};
}

// stb holds a PNG's filtered rows and their compressed form, and then that twice. The others hold a
// few dozen rows.
u64 AovFile::encoder_bytes(glm::uvec2 size) const {
  const Raster shape = raster(size);
  if (!is_encoded_whole(format, shape))
    return format == Format::kNpy ? 0 : 64 * shape.row_bytes() + kMiB;
  return shape.row_bytes() * size.y * (format == Format::kPng ? 2 : 1);
}

std::unique_ptr<Encoder> AovFile::make_encoder(glm::uvec2 size, OutputFile& output,
                                               u32 threads) const {
  const Raster shape = raster(size);
  if (is_encoded_whole(format, shape)) return make_stb_encoder(format, shape, output);
  if (format == Format::kPng) return make_row_png_encoder(shape, output);
  return format == Format::kExr ? make_exr_encoder(shape, output, threads)
                                : make_npy_encoder(shape, output);
}

void prepare_for(std::span<const AovFile> files, ImageSettings& settings) {
  for (const AovFile& file : files) {
    if (file.aov == Aov::kColor) settings.is_high_range = file.format == Format::kExr;
    if (file.aov == Aov::kDepth) settings.has_depth = true;
    if (file.aov > Aov::kDepth) settings.has_gbuffer = true;
  }
}

}  // namespace octavo
