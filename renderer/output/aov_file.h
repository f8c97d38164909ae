// What can be written of a frame, and how each format holds it. docs/images.md has the table.
#pragma once

#include "renderer/output/encoder.h"
#include "renderer/session/image.h"

namespace octavo {

std::string_view name_of(Aov aov);
/// Without the dot.
std::string_view extension_of(Format format);

/// One of a frame's files.
struct AovFile {
  Aov aov;
  Format format;
  bool has_alpha = false;                                   // of colours
  double depth_scale = OutputSettings::kDefaultDepthScale;  // the steps of a PNG in a unit of depth
  bool is_for_nerfstudio = false;  // a second copy, in which floats have that scale too

  [[nodiscard]] Raster raster(glm::uvec2 size) const;
  /// The rows of that raster: in `image` itself, or in `buffer`. Throws for a depth that does not
  /// fit.
  [[nodiscard]] std::span<const u8> rows_of(const Image& image, std::vector<u8>& buffer) const;
  /// What its encoder holds at most, for an image of `size`.
  [[nodiscard]] u64 encoder_bytes(glm::uvec2 size) const;
  [[nodiscard]] std::unique_ptr<Encoder> make_encoder(glm::uvec2 size, OutputFile& output,
                                                      u32 threads) const;
};

/// Makes the settings yield the planes that the files need.
void prepare_for(std::span<const AovFile> files, ImageSettings& settings);

}  // namespace octavo
