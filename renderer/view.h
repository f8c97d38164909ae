#pragma once

#include <glm/vec2.hpp>
#include <span>

#include "kernels/launch.h"
#include "scenes/camera.h"

namespace octavo {

enum class Shading : u32 { kNone = SHADING_NONE, kFlat = SHADING_FLAT, kLit = SHADING_LIT };

/// What all frames of a renderer have in common. With the camera, it decides every pixel.
struct ImageSettings {
  static constexpr u32 kMaxSide = 16384;
  static constexpr u32 kMaxSamples = 1024;

  glm::uvec2 size{1280, 720};
  Shading shading = Shading::kLit;  // kNone gives depth alone
  u32 samples = 1;
  u32 seed = 0;
  double lod_pixels = 1;
  std::optional<u32> up_axis;  // of the sky; the file's own if not given
  bool has_depth = false;
  bool has_beams = true;  // for tests: it changes the speed only

  [[nodiscard]] u64 pixel_count() const { return u64{size.x} * size.y; }
  [[nodiscard]] u64 bytes_per_pixel() const { return has_depth ? 8 : 4; }
};

/// A finished rectangle of a frame, top row first. It is valid during the call that hands it over.
struct TilePixels {
  size_t frame;
  glm::uvec2 corner;
  glm::uvec2 size;
  std::span<const u32> colors;    // sRGB, red lowest, opaque; empty without shading
  std::span<const float> depths;  // camera Z, 0 for a miss; empty unless asked for
};

}  // namespace octavo
