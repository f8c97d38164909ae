#include "scenes/procedural/terrain_field.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/mat2x2.hpp>

namespace octavo::terrain {
namespace {

constexpr double kWidestCell = 330;
constexpr double kMeanHeight = 38;
constexpr double kWidestAmplitude = 95;
// Amplitudes fall a little faster than cells do, so that slopes stay bounded however many are
// added.
constexpr double kGain = 0.47;
constexpr u32 kMaxOctaves = 32;
static_assert(kMeanHeight + kWidestAmplitude / (1 - kGain) < kTop);

struct Noise {
  double value;
  glm::dvec2 gradient;
};

// From -1 to 1.
double white_noise(std::int64_t x, std::int64_t z, u32 seed) {
  u64 bits =
      static_cast<u64>(x) * 0x9E3779B97F4A7C15 + static_cast<u64>(z) * 0xC2B2AE3D27D4EB4F + seed;
  bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93;
  bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93;
  return static_cast<double>(static_cast<std::int64_t>(bits)) * 0x1p-63;
}

// Value noise with a cubic blend: in [-1, 1], and no steeper than 3 along either axis.
Noise value_noise(glm::dvec2 place, u32 seed) {
  const auto floor = [](double value) {
    const auto whole = static_cast<std::int64_t>(value);
    return whole - (value < static_cast<double>(whole) ? 1 : 0);
  };
  const std::int64_t x = floor(place.x);
  const std::int64_t z = floor(place.y);
  const glm::dvec2 inside = place - glm::dvec2(x, z);
  const glm::dvec2 blend = inside * inside * (3.0 - 2.0 * inside);
  const double first = white_noise(x, z, seed);
  const glm::dvec2 rise(white_noise(x + 1, z, seed) - first, white_noise(x, z + 1, seed) - first);
  const double twist = white_noise(x + 1, z + 1, seed) - first - rise.x - rise.y;
  return {first + glm::dot(rise, blend) + twist * blend.x * blend.y,
          6.0 * inside * (1.0 - inside) * (rise + twist * glm::dvec2(blend.y, blend.x))};
}

float ramp(double from, double to, double value) {
  const auto share = static_cast<float>((value - from) * (1 / (to - from)));
  // Clamps to [0, 1] without a branch, which the noise would make unpredictable.
  const float clamped = (std::abs(share) - std::abs(share - 1) + 1) / 2;
  return clamped * clamped * (3 - 2 * clamped);
}

Float4 mix(Float4 a, Float4 b, float share) { return a + (b - a) * share; }

}  // namespace

Ground ground_at(glm::dvec2 place, double finest) {
  // Each octave is turned against the last, which hides the lattice.
  constexpr glm::dmat2 kNextOctave(1.6, 1.2, -1.2, 1.6);
  glm::dmat2 to_octave(1 / kWidestCell);
  Ground ground{kMeanHeight, glm::dvec2(0), 0};
  double amplitude = kWidestAmplitude;
  double cell = kWidestCell;
  for (u32 octave = 0; octave < kMaxOctaves && cell >= finest; ++octave) {
    const Noise noise = value_noise(to_octave * place + 7.3, octave + 11);
    ground.height += amplitude * noise.value;
    ground.slope += amplitude * (noise.gradient * to_octave);
    if (octave >= 3) ground.mottle += (octave % 2 == 0 ? 0.3 : -0.3) * noise.value;
    to_octave = kNextOctave * to_octave;
    amplitude *= kGain;
    cell /= 2;
  }
  return ground;
}

// Octaves that were sampled can bulge between the samples, by an eighth of their second derivative
// (at most 12 + 9 along any line) on each axis. The others can add all of their amplitude.
double height_margin(double spacing) {
  double margin = 0;
  double amplitude = kWidestAmplitude;
  double cell = kWidestCell;
  while (cell >= 2 * spacing) {
    margin += amplitude * 21.0 / 4 * (spacing / cell) * (spacing / cell);
    cell /= 2;
    amplitude *= kGain;
  }
  return margin + amplitude / (1 - kGain);
}

Float4 color_of(const Ground& ground) {
  if (ground.height < kLakeLevel) {
    return mix(Float4{0.10F, 0.32F, 0.36F, 1}, Float4{0.015F, 0.07F, 0.17F, 1},
               ramp(0, 14, kLakeLevel - ground.height));
  }
  const double steepness = glm::length(ground.slope);
  const double height = ground.height + 9 * ground.mottle;
  const Float4 meadow = mix(Float4{0.06F, 0.14F, 0.03F, 1}, Float4{0.24F, 0.26F, 0.07F, 1},
                            ramp(-0.9, 1.3, ground.mottle + ground.height / 120));
  const Float4 rock = mix(Float4{0.17F, 0.14F, 0.12F, 1}, Float4{0.38F, 0.33F, 0.27F, 1},
                          ramp(-1, 1, ground.mottle));
  Float4 color = mix(meadow, rock, ramp(1.0, 1.3, steepness + height / 140));
  color = mix(Float4{0.52F, 0.44F, 0.28F, 1}, color, ramp(0.8, 2.5, ground.height + ground.mottle));
  return mix(color, Float4{0.88F, 0.90F, 0.93F, 1}, ramp(84, 90, height - 22 * steepness));
}

}  // namespace octavo::terrain
