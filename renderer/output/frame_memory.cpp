#include "renderer/output/frame_memory.h"

#include "octree/base/io/machine.h"
#include "renderer/session/environment.h"
#include "scenes/render_limits.h"

namespace octavo {
namespace {

// In bytes, but for the rows.
struct Needs {
  Needs(const ImageSettings& settings, std::span<const AovFile> outputs)
      : is_whole(settings.pixel_count() <= kMostWholePixels),
        least_rows(is_whole ? settings.size.y : BLOCK_SIDE),
        image_row(settings.size.x * settings.bytes_per_pixel()) {
    for (const AovFile& output : outputs) {
      // The outputs of a whole frame are encoded one after another.
      const u64 bytes = output.encoder_bytes(settings.size);
      encoders = is_whole ? std::max(encoders, bytes) : encoders + bytes;
      converted_row = std::max(converted_row, output.raster(settings.size).row_bytes());
      if (output.format == Format::kExr && !is_whole)
        each_thread += kExrRowsPerThread * output.raster(settings.size).row_bytes();
    }
    if (settings.lighting.environment && settings.shading >= Shading::kLit)
      renderer = std::max(renderer, EnvironmentMap::loading_bytes(*settings.lighting.environment));
  }

  [[nodiscard]] u64 least() const {
    return encoders + renderer + least_rows * (image_row + converted_row);
  }

  bool is_whole;
  u64 least_rows;
  u64 image_row;
  u64 converted_row = 0;
  u64 encoders = 0;
  u64 each_thread = 0;
  u64 renderer = RenderLimits::kMinHostBytes;
};

}  // namespace

u64 FrameMemory::least_cap(const ImageSettings& settings, std::span<const AovFile> outputs) {
  return Needs(settings, outputs).least();
}

void FrameMemory::expect_cap(const ImageSettings& settings, u64 cap_bytes, u64 least) {
  if (cap_bytes >= least) return;
  throw Error("an image of {}x{}{} needs --memory {} or more", settings.size.x, settings.size.y,
              settings.lighting.environment ? " with its environment map" : "",
              format_size_option(least));
}

FrameMemory::FrameMemory(const ImageSettings& settings, std::span<const AovFile> outputs,
                         u64 cap_bytes) {
  const Needs needs(settings, outputs);
  expect_cap(settings, cap_bytes, needs.least());
  renderer_bytes = needs.renderer;
  if (needs.each_thread > 0)
    strip_threads = static_cast<u32>(
        std::min<u64>((cap_bytes - needs.least()) / 2 / needs.each_thread, usable_core_count()));
  const u64 encoders = needs.encoders + strip_threads * needs.each_thread;
  const u64 rows = std::min((cap_bytes - encoders - renderer_bytes) / 2 /
                                std::max<u64>(needs.image_row + needs.converted_row, 1),
                            kMostWholePixels / settings.size.x);
  strip_rows =
      static_cast<u32>(needs.is_whole ? needs.least_rows
                                      : std::max(rows / BLOCK_SIDE * BLOCK_SIDE, needs.least_rows));
  image_bytes = strip_rows * needs.image_row;
  encoding_bytes = encoders + strip_rows * needs.converted_row;
}

}  // namespace octavo
