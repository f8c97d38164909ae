#include "renderer/session/tiles.h"

namespace octavo {

void ImageSettings::check() const {
  kSide.expect(size.x, "width");
  kSide.expect(size.y, "height");
  kSamples.expect(samples, "samples");
  kLodPixels.expect(lod_pixels, "lod");
  kExposureStops.expect(exposure_stops, "exposure");
  Lighting::kStrength.expect(lighting.sun_strength.value_or(0), "sun strength");
  Lighting::kStrength.expect(lighting.sky_strength, "sky strength");
  Lighting::kSunDegrees.expect(lighting.sun_degrees, "sun size");
  Lighting::kEnvironmentDegrees.expect(lighting.environment_degrees, "environment turn");
  Lighting::kBounces.expect(lighting.bounces, "bounces");
  if (shading == Shading::kNone && (!has_depth || has_gbuffer))
    throw Error("an image without shading has depth, and nothing else");
}

u32 ImageSettings::default_samples() const {
  if (shading == Shading::kPath) return 64;
  return shading == Shading::kLit ? 16 : 1;
}

}  // namespace octavo
