#include "renderer/session/lighting_data.h"

#include <glm/gtc/quaternion.hpp>

#include "renderer/session/lamps.h"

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

void describe_sun(const ImageSettings& settings, u32 up_axis, LightingParameters& parameters) {
  const Lighting& lighting = settings.lighting;
  const glm::dvec3 sun = lighting.sun.value_or(from_y_up(kSunWithYUp, up_axis));
  if (sun == glm::dvec3(0) || !std::isfinite(sun.x + sun.y + sun.z))
    throw Error("the direction to the sun has no length, or is not finite");
  store(glm::normalize(sun / largest(glm::abs(sun))), parameters.sun);
  store(kSunLight * lighting.sun_strength.value_or(lighting.environment && !lighting.sun ? 0 : 1),
        parameters.sun_light);
  // One sample would make a soft edge grainy.
  parameters.sun_spread = settings.samples > 1
                              ? static_cast<float>(std::sin(glm::radians(lighting.sun_degrees / 2)))
                              : 0;
}

void describe_sky(const Lighting& lighting, u32 up_axis, LightingParameters& parameters) {
  const glm::dvec3 up = from_y_up({0, 1, 0}, up_axis);
  const glm::dquat turn = glm::angleAxis(glm::radians(lighting.environment_degrees), up);
  store(up, parameters.up);
  store(turn * from_y_up({0, 0, -1}, up_axis), parameters.level_axes[0]);
  store(turn * from_y_up({1, 0, 0}, up_axis), parameters.level_axes[1]);
  const glm::dvec3 zenith = lighting.sky.value_or(kZenithLight) * lighting.sky_strength;
  const glm::dvec3 ground = lighting.sky.value_or(kGroundLight) * lighting.sky_strength;
  store((zenith + ground) / 2.0, parameters.sky_middle);
  store((zenith - ground) / 2.0, parameters.sky_slope);
  for (size_t part = 0; part < kBackdrop.size(); ++part)
    store(lighting.sky.value_or(kBackdrop[part]) * lighting.sky_strength,
          parameters.backdrop[part]);
  parameters.environment_scale = static_cast<float>(lighting.sky_strength);
}

void describe_film(const ImageSettings& settings, LightingParameters& parameters) {
  const Background& background = settings.background;
  if (background.kind == Background::Kind::kColor) store(background.color, parameters.background);
  parameters.background[3] = background.kind == Background::Kind::kTransparent ? 0 : 1;
  parameters.shows_sky = background.kind == Background::Kind::kSky ? 1 : 0;
  parameters.exposure = static_cast<float>(std::exp2(settings.exposure_stops));
  parameters.has_tone_map = settings.has_tone_map && !settings.is_high_range ? 1 : 0;
  parameters.is_high_range = settings.is_high_range ? 1 : 0;
}

}  // namespace

LightingData::LightingData(const OctreeFile& file, const ImageSettings& settings, u64 memory_bytes,
                           LightCache& cache) {
  const Lighting& lighting = settings.lighting;
  const Grid grid = file.header().grid();
  const u32 up_axis = settings.up_axis.value_or(file.header().up_axis);
  describe_film(settings, parameters);
  if (settings.shading < Shading::kLit) return;
  describe_sun(settings, up_axis, parameters);
  describe_sky(lighting, up_axis, parameters);
  parameters.emission_scale = file.header().emission_scale;
  const double radius =
      lighting.occlusion_radius
          ? *lighting.occlusion_radius / grid.voxel_size
          : std::max(std::round(largest(file.header().bulk().extent()) / grid.voxel_size) *
                         kOcclusionShareOfModel,
                     kLeastOcclusionVoxels);
  parameters.occlusion_radius = static_cast<float>(std::min(radius, 1e30));
  parameters.bounces = lighting.bounces;

  if (lighting.environment) {
    if (!cache.environment || !cache.environment->is_of(*lighting.environment))
      cache.environment = std::make_shared<EnvironmentMap>(*lighting.environment, memory_bytes);
    environment = cache.environment;
    for (int axis = 0; axis < 2; ++axis) {
      parameters.environment_size[axis] = environment->size[axis];
      parameters.table_size[axis] = environment->table_size[axis];
    }
    parameters.environment_probability = 1;
  }
  if (settings.shading != Shading::kPath) return;
  if (!cache.lamps) cache.lamps = find_lamps(file);
  if (!cache.lamps->empty()) parameters.environment_probability /= 2;
  for (const Lamp& found : *cache.lamps) {
    Lamp& lamp = parameters.lamps[parameters.lamp_count++] = found;
    lamp.probability *= 1 - parameters.environment_probability;
    lamp.probability_per_volume = lamp.probability / (lamp.size[0] * lamp.size[1] * lamp.size[2]);
  }
}

}  // namespace octavo
