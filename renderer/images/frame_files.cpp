#include "renderer/images/frame_files.h"

#include <utility>

#include "octree/io/machine.h"

namespace octavo {

FrameFiles::FrameFiles(std::span<const LayerFile> layers, std::span<const Path> paths,
                       glm::uvec2 size)
    : layers_(layers), size_(size), encoders_(layers.size()) {
  for (const Path& path : paths) outputs_.emplace_back(path);
}

void FrameFiles::add(const Image& rows, std::vector<u8>& buffer) {
  rows_added_ += rows.size.y;
  for (size_t index = 0; index < layers_.size(); ++index) {
    if (!encoders_[index])
      encoders_[index] = layers_[index].make_encoder(size_, outputs_[index], encoder_threads_);
    encoders_[index]->add_rows(layers_[index].rows_of(rows, buffer));
    if (rows_added_ == size_.y) encoders_[index].reset();
  }
}

void FrameFiles::draw(Renderer& renderer, const Camera& camera, const FrameMemory& memory) {
  encoder_threads_ = memory.strip_threads;
  Image strip;
  std::vector<u8> buffer;
  while (rows_added_ < size_.y) {
    std::optional shot = Shot{0, camera, rows_added_, memory.strip_rows};
    renderer.render([&] { return std::exchange(shot, std::nullopt); },
                    [&](const TilePixels& tile) { strip.paste(tile); });
    add(strip, buffer);
  }
}

void FrameFiles::commit(bool syncs_names) {
  for (OutputFile& output : outputs_) output.sync();
  for (OutputFile& output : outputs_) output.commit(syncs_names);
}

FrameMemory::FrameMemory(const ImageSettings& settings, std::span<const LayerFile> layers,
                         u64 cap_bytes) {
  const bool is_whole = settings.pixel_count() <= kMostWholePixels;
  u64 encoders = 0;
  u64 converted_row = 0;
  u64 thread_bytes = 0;
  for (const LayerFile& layer : layers) {
    // The layers of a whole frame are encoded one after another.
    const u64 bytes = layer.encoder_bytes(settings.size);
    encoders = is_whole ? std::max(encoders, bytes) : encoders + bytes;
    converted_row = std::max(converted_row, layer.raster(settings.size).row_bytes());
    if (layer.format == Format::kExr && !is_whole)
      thread_bytes += kExrRowsPerThread * layer.raster(settings.size).row_bytes();
  }
  const u64 image_row = settings.size.x * settings.bytes_per_pixel();
  const u64 least_rows = is_whole ? settings.size.y : BLOCK_SIDE;
  const u64 least =
      encoders + RenderLimits::kMinHostBytes + least_rows * (image_row + converted_row);
  if (cap_bytes < least) {
    throw Error("an image of {}x{} needs --memory {} or more", settings.size.x, settings.size.y,
                format_size_option(least));
  }
  if (thread_bytes > 0)
    strip_threads = static_cast<u32>(
        std::min<u64>((cap_bytes - least) / 2 / thread_bytes, usable_core_count()));
  encoders += strip_threads * thread_bytes;
  const u64 rows = std::min(
      (cap_bytes - encoders - RenderLimits::kMinHostBytes) / 2 / (image_row + converted_row),
      kMostWholePixels / settings.size.x);
  strip_rows = static_cast<u32>(is_whole ? least_rows
                                         : std::max(rows / BLOCK_SIDE * BLOCK_SIDE, least_rows));
  image_bytes = strip_rows * image_row;
  encoding_bytes = encoders + strip_rows * converted_row;
}

}  // namespace octavo
