#include "renderer/look.h"

#include <glm/gtc/quaternion.hpp>

#include "renderer/environment.h"
#include "renderer/lamps.h"

namespace octavo {
namespace {

const glm::dvec3 kSunWithYUp(0.66, 0.73, 0.13);
const glm::dvec3 kSunLight(1.00, 0.91, 0.77);
const glm::dvec3 kZenithLight(0.45, 0.51, 0.63);
const glm::dvec3 kGroundLight(0.27, 0.24, 0.21);
const std::array<glm::dvec3, 3> kBackdrop = {
    {{0.10, 0.13, 0.19}, {0.56, 0.64, 0.73}, {0.20, 0.38, 0.74}}};
constexpr double kOcclusionShareOfModel = 1.0 / 12;
constexpr double kLeastOcclusionVoxels = 6;

void store(const glm::dvec3& value, std::span<float> floats) {
  for (size_t axis = 0; axis < 3; ++axis)
    floats[axis] = static_cast<float>(value[static_cast<int>(axis)]);
}

void describe_sun(const ImageSettings& settings, u32 up_axis, Look& look) {
  const Lighting& lighting = settings.lighting;
  const glm::dvec3 sun = lighting.sun.value_or(from_y_up(kSunWithYUp, up_axis));
  if (sun == glm::dvec3(0) || !std::isfinite(sun.x + sun.y + sun.z))
    throw Error("the direction to the sun has no length, or is not finite");
  store(glm::normalize(sun / largest(glm::abs(sun))), look.sun);
  store(kSunLight * lighting.sun_strength.value_or(lighting.environment && !lighting.sun ? 0 : 1),
        look.sun_light);
  // One sample would make a soft edge grainy.
  look.sun_spread = settings.samples > 1
                        ? static_cast<float>(std::sin(glm::radians(lighting.sun_degrees / 2)))
                        : 0;
}

void describe_sky(const Lighting& lighting, u32 up_axis, Look& look) {
  const glm::dvec3 up = from_y_up({0, 1, 0}, up_axis);
  const glm::dquat turn = glm::angleAxis(glm::radians(lighting.environment_degrees), up);
  store(up, look.up);
  store(turn * from_y_up({0, 0, -1}, up_axis), look.level_axes[0]);
  store(turn * from_y_up({1, 0, 0}, up_axis), look.level_axes[1]);
  const glm::dvec3 zenith = lighting.sky.value_or(kZenithLight) * lighting.sky_strength;
  const glm::dvec3 ground = lighting.sky.value_or(kGroundLight) * lighting.sky_strength;
  store((zenith + ground) / 2.0, look.sky_middle);
  store((zenith - ground) / 2.0, look.sky_slope);
  for (size_t part = 0; part < kBackdrop.size(); ++part)
    store(lighting.sky.value_or(kBackdrop[part]) * lighting.sky_strength, look.backdrop[part]);
  look.environment_scale = static_cast<float>(lighting.sky_strength);
}

void describe_film(const ImageSettings& settings, Look& look) {
  const Background& background = settings.background;
  if (background.kind == Background::Kind::kColor) store(background.color, look.background);
  look.background[3] = background.kind == Background::Kind::kTransparent ? 0 : 1;
  look.shows_sky = background.kind == Background::Kind::kSky ? 1 : 0;
  look.exposure = static_cast<float>(std::exp2(settings.exposure_stops));
  look.has_tone_map = settings.has_tone_map && !settings.is_high_range ? 1 : 0;
  look.is_high_range = settings.is_high_range ? 1 : 0;
}

}  // namespace

LookData::LookData(const OctreeFile& file, const ImageSettings& settings, u64 memory_bytes) {
  const Lighting& lighting = settings.lighting;
  const Grid grid = file.header().grid();
  const u32 up_axis = settings.up_axis.value_or(file.header().up_axis);
  describe_film(settings, look);
  if (settings.shading < Shading::kLit) {
    // For ImageSettings::kernel_shading(): a white sky that nothing hides, and no other light.
    store(glm::dvec3(1), look.sky_middle);
    look.shows_sky = look.has_tone_map = 0;
    return;
  }
  describe_sun(settings, up_axis, look);
  describe_sky(lighting, up_axis, look);
  look.emission_scale = file.header().emission_scale;
  const double radius =
      lighting.occlusion_radius
          ? *lighting.occlusion_radius / grid.voxel_size
          : std::max(std::round(largest(file.header().bulk().extent()) / grid.voxel_size) *
                         kOcclusionShareOfModel,
                     kLeastOcclusionVoxels);
  look.occlusion_radius = static_cast<float>(std::min(radius, 1e30));
  look.bounces = lighting.bounces;

  if (lighting.environment)
    environment = load_environment(*lighting.environment, memory_bytes, look);
  const std::vector<Lamp> lamps =
      settings.shading == Shading::kPath ? find_lamps(file) : std::vector<Lamp>();
  if (!environment.empty()) look.environment_share = lamps.empty() ? 1 : 0.5F;
  for (const Lamp& found : lamps) {
    Lamp& lamp = look.lamps[look.lamp_count++] = found;
    lamp.share *= 1 - look.environment_share;
    lamp.share_per_volume = lamp.share / (lamp.size[0] * lamp.size[1] * lamp.size[2]);
  }
}

}  // namespace octavo
