#pragma once

#include <functional>
#include <glm/vec2.hpp>
#include <span>

#include "kernels/shared/launch.h"
#include "octree/base/io/file.h"
#include "scenes/cameras/camera.h"

namespace octavo {

enum class Shading : u32 {
  kNone = SHADING_NONE,  // depth alone
  kFlat = SHADING_FLAT,
  kLit = SHADING_LIT,
  kPath = SHADING_PATH
};

/// Colours are linear. Strengths multiply the defaults.
struct Lighting {
  static constexpr Range kStrength{0, 1e6};
  static constexpr Range kSunDegrees{0, 90};
  static constexpr Range kEnvironmentDegrees{-360, 360};
  static constexpr Range kBounces{1, 255};

  std::optional<glm::dvec3> sun;       // towards it
  std::optional<double> sun_strength;  // 1, or 0 beside an environment map
  double sun_degrees = 2;              // its diameter
  std::optional<glm::dvec3> sky;       // the same from all sides, in place of daylight
  std::optional<Path> environment;
  double environment_degrees = 0;  // a turn about the up axis
  double sky_strength = 1;
  std::optional<double> occlusion_radius;  // in the input's units
  u32 bounces = 6;
};

struct Background {
  enum class Kind { kSky, kColor, kTransparent };
  Kind kind = Kind::kSky;  // black with flat shading
  glm::dvec3 color{0};     // linear
};

/// What all frames of a renderer have in common. With the camera, it decides every pixel.
struct ImageSettings {
  static constexpr Range kSide{1, kMaxImageSide};
  static constexpr Range kSamples{1, 16384};
  static constexpr Range kLodPixels{0, kMaxImageSide};
  static constexpr Range kExposureStops{-30, 30};
  static constexpr u32 kSamplesPerPass = 32;

  glm::uvec2 size{1280, 720};  // with cameras that have lenses, the largest
  Shading shading = Shading::kLit;
  u32 samples = 1;
  u32 seed = 0;
  double lod_pixels = 1;
  std::optional<u32> up_axis;  // of the sky; the file's own if not given
  Lighting lighting;
  Background background;
  double exposure_stops = 0;
  bool has_tone_map = true;
  bool is_high_range = false;  // colours are linear halves, and are not tone-mapped
  bool has_depth = false;
  bool has_gbuffer = false;     // normals, mask and albedo
  bool needs_normals = true;    // of those; without them, flat shading traces one ray a sample
  bool has_distortion = false;  // allows cameras that have some
  bool has_beams = true;        // for tests: it changes the speed only

  /// Throws, naming the first setting that is out of its range.
  void check() const;
  [[nodiscard]] u32 default_samples() const;
  /// Which side of a surface faces the camera can take further rays, which only the lit kernels
  /// trace. So they draw flat images that have normals, under a light that changes no colour.
  [[nodiscard]] Shading kernel_shading() const {
    return shading == Shading::kFlat && has_gbuffer && needs_normals ? Shading::kLit : shading;
  }
  [[nodiscard]] u64 pixel_count() const { return u64{size.x} * size.y; }
  /// The 32-bit words that a pixel has in each plane of TilePixels.
  [[nodiscard]] std::array<u32, 3> plane_words() const {
    const u32 color_words = is_high_range ? 2 : 1;
    return {shading == Shading::kNone ? 0 : color_words, has_depth ? 1U : 0U,
            has_gbuffer ? 2U : 0U};
  }
  /// kernels/film/occlusion.cl tells what that is.
  [[nodiscard]] bool blends_occlusion() const {
    return shading == Shading::kLit && samples == 1 && !lighting.environment;
  }
  [[nodiscard]] u64 bytes_per_pixel() const {
    return sizeof(u32) * (plane_words()[0] + plane_words()[1] + plane_words()[2]);
  }
};

/// Whole rows of one camera's frame.
struct FrameRegion {
  size_t id = 0;
  Camera camera;
  u32 top = 0;
  u32 most_rows = kMaxImageSide;
};

using RegionSource = std::function<std::optional<FrameRegion>()>;

/// The planes are those of kernels/shared/launch.h, top row first. Those that were not asked for
/// are empty.
enum Plane : size_t { kColorPlane, kDepthPlane, kGbufferPlane, kPlaneCount };

/// A finished rectangle of a region. It is valid during the call that hands it over.
struct TilePixels {
  [[nodiscard]] std::span<const u32> row(size_t plane, size_t y) const {
    const size_t words = plane_words[plane];
    return {planes[plane] + ((y + margin.y) * stride + margin.x) * words, size.x * words};
  }

  size_t region;
  glm::uvec2 region_size;
  glm::uvec2 corner;  // in the region
  glm::uvec2 size;
  glm::uvec2 margin;  // what was drawn before its corner, for its pixels' sake
  u32 stride;         // the pixels in a row that was drawn
  std::array<u32, kPlaneCount> plane_words;
  std::array<const u32*, kPlaneCount> planes;
  bool is_last;  // of its region
};

/// A tile, and what its pixels will be handed over with.
struct ScheduledTile {
  Tile tile;
  TilePixels pixels;
};

}  // namespace octavo
