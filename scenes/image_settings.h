#pragma once

#include <glm/vec2.hpp>
#include <numeric>

#include "kernels/shared/launch.h"
#include "octree/base/io/file.h"
#include "octree/base/units.h"
#include "octree/format/header.h"
#include "scenes/cameras/camera.h"

namespace octavo {

constexpr u32 kMaxSamples = 16384;

enum class Shading : u32 {
  kNone = SHADING_NONE,  // depth alone
  kFlat = SHADING_FLAT,
  kLit = SHADING_LIT,
  kPath = SHADING_PATH
};

/// Colours are linear. Strengths multiply the defaults.
struct Lighting {
  std::optional<glm::dvec3> sun;       // towards it
  std::optional<double> sun_strength;  // 1, or 0 beside an environment map
  double sun_degrees = 2;              // its diameter
  std::optional<glm::dvec3> sky;       // the same from all sides, in place of daylight
  std::optional<Path> environment;
  double environment_degrees = 0;  // a turn about the up axis
  double sky_strength = 1;
  std::optional<double> occlusion_radius;  // in the input's units
  u32 bounces = 6;

  bool operator==(const Lighting&) const = default;
};

struct Background {
  enum class Kind { kSky, kColor, kTransparent };
  Kind kind = Kind::kSky;  // black with flat shading
  glm::dvec3 color{0};     // linear

  bool operator==(const Background&) const = default;
};

/// Those of kernels/shared/launch.h.
enum Plane : size_t { kColorPlane, kDepthPlane, kGbufferPlane, kFilmPlane, kPlaneCount };

/// What all frames of a session have in common. With the camera, it decides every pixel.
struct ImageSettings {
  static constexpr u32 kSamplesPerPass = 32;

  glm::uvec2 size{1280, 720};  // with cameras that have lenses, the largest
  Shading shading = Shading::kLit;
  u32 samples = 1;
  u32 seed = 0;
  std::optional<double> lod_pixels;
  bool draws_cubes = false;
  std::optional<u32> up_axis;  // of the sky; the file's own if not given
  Lighting lighting;
  Background background;
  double exposure_stops = 0;
  bool has_tone_map = true;
  bool is_high_range = false;  // colours are linear halves, and are not tone-mapped
  bool has_depth = false;
  bool has_gbuffer = false;     // normals, mask and albedo
  bool has_distortion = false;  // allows cameras that have some
  bool keeps_sums = false;      // for a film
  bool has_beams = true;        // for tests: it changes the speed only

  bool operator==(const ImageSettings&) const = default;

  [[nodiscard]] u32 default_samples() const {
    if (shading == Shading::kPath) return 64;
    return shading == Shading::kLit ? 16 : 1;
  }
  [[nodiscard]] bool draws_surface_of(const Header& header) const {
    return !draws_cubes && header.has(CHANNEL_SURFACE);
  }
  /// Coarse cells change the picture a little, and coarse cubes swell the model. So the default is
  /// as fine as the file's size allows.
  [[nodiscard]] double lod_for(const Header& header) const {
    if (lod_pixels) return *lod_pixels;
    if (draws_surface_of(header)) return header.address_space_bytes() > 16 * kGiB ? 1 : 0.5;
    return header.address_space_bytes() > kGiB ? 1 : 0;
  }
  [[nodiscard]] u64 pixel_count() const { return u64{size.x} * size.y; }
  /// The 32-bit words that a pixel has in each plane.
  [[nodiscard]] std::array<u32, kPlaneCount> plane_words() const {
    const u32 color_words = is_high_range ? 2 : 1;
    return {shading == Shading::kNone ? 0 : color_words, has_depth ? 1U : 0U, has_gbuffer ? 2U : 0U,
            keeps_sums ? 4U : 0U};
  }
  /// kernels/film/occlusion.cl tells what that is.
  [[nodiscard]] bool blends_occlusion() const {
    return shading == Shading::kLit && samples == 1 && !lighting.environment;
  }
  [[nodiscard]] u64 bytes_per_pixel() const {
    const auto words = plane_words();
    const u32 sum = std::accumulate(words.begin(), words.end(), 0U);
    return sizeof(u32) * (sum > 0 ? sum : 1);
  }
};

}  // namespace octavo
