#include <glm/gtc/constants.hpp>
#include <glm/packing.hpp>

#include "tests/support/rendering.h"
#include "tests/support/temp_folder.h"

namespace octavo::test {
namespace {

constexpr u32 kHalfGrey = 0xBCBCBC;  // 0.503 in linear light

// Without the sun, under a uniform sky.
ImageSettings in_linear_light(Shading shading, u32 samples, double sky) {
  ImageSettings settings = test_settings(shading, 1, {24, 24});
  settings.is_high_range = true;
  settings.samples = samples;
  settings.lighting.sun_strength = 0;
  settings.lighting.sky = glm::dvec3(sky);
  settings.lighting.bounces = 100;
  return settings;
}

struct Greens {
  Greens(const OctreeFile& file, const Camera& camera, const ImageSettings& settings) {
    const Image image = render(file, {camera}, settings).images[0];
    EXPECT_EQ(hit_count(image), image.pixel_count());
    const auto count = static_cast<double>(image.pixel_count());
    for (size_t pixel = 0; pixel < image.pixel_count(); ++pixel) {
      const double green = glm::unpackHalf2x16(image.planes[kColorPlane][2 * pixel]).y;
      mean += green / count;
      deviation += green * green / count;
    }
    deviation = std::sqrt(std::max(deviation - mean * mean, 0.0));
  }

  double mean = 0;
  double deviation = 0;
};

Material glowing(u32 color, float emission) {
  Material material;
  material.color = color;
  material.emission = glm::vec3(emission);
  return material;
}

Mesh floor_of(u32 color) { return Mesh().use(color).add_quad({0, 0, 0}, {0, 0, 256}, {256, 0, 0}); }
const Camera kAtFloor = looking({128, 30, 160}, {128, 0, 128}, 1);

// A Radiance file of 64x32 grey texels, each a power of two.
Path write_map(const TempFolder& folder, const std::function<int(int, int)>& exponent) {
  std::string bytes = "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 32 +X 64\n";
  for (int texel = 0; texel < 64 * 32; ++texel)
    bytes +=
        "\x80\x80\x80" + std::string(1, static_cast<char>(129 + exponent(texel % 64, texel / 64)));
  return folder.write("sky.hdr", bytes);
}

TEST(Furnace, ABallReturnsItsAlbedoAndAWhiteBowlAllOfTheSky) {
  const ImageSettings settings = in_linear_light(Shading::kPath, 64, 1);
  const OctreeFile ball(
      build(Mesh().use(kHalfGrey).add_sphere(glm::dvec3(128), 120, 40), in_unit_voxels(256)));
  EXPECT_NEAR(Greens(ball, looking({300, 300, 300}, glm::dvec3(128), 30), settings).mean, 0.503,
              0.005);
  const OctreeFile corner(build(floor_of(kWhite)
                                    .add_quad({0, 0, 0}, {256, 0, 0}, {0, 256, 0})
                                    .add_quad({0, 0, 0}, {0, 256, 0}, {0, 0, 256})
                                    .add_sphere(glm::dvec3(60), 50, 20),
                                in_unit_voxels(256)));
  EXPECT_NEAR(Greens(corner, looking({300, 250, 200}, glm::dvec3(20), 25), settings).mean, 1,
              0.015);
}

TEST(Furnace, AGlowingRoomHoldsItsEmissionOverOneLessItsAlbedo) {
  const OctreeFile room(
      build(Mesh().use(glowing(kHalfGrey, 0.25F)).add_box({glm::dvec3(0), glm::dvec3(200)}),
            in_unit_voxels(200)));
  ImageSettings settings = in_linear_light(Shading::kPath, 64, 0);
  const Camera camera = looking({150, 120, 100}, glm::dvec3(0), 90);
  EXPECT_NEAR(Greens(room, camera, settings).mean, 0.25 / (1 - 0.503), 0.008);
  settings.lighting.bounces = 1;
  EXPECT_NEAR(Greens(room, camera, settings).mean, 0.25 * 1.503, 0.005);
}

TEST(Lighting, NoDaylightGetsIntoAClosedRoom) {
  ImageSettings settings = in_linear_light(Shading::kPath, 32, 10);
  settings.lighting.sun_strength = 10;
  settings.lighting.bounces = 6;
  for (const Mesh& room : {Mesh().add_box({glm::dvec3(10), glm::dvec3(90)}),
                           Mesh().add_sphere(glm::dvec3(50), 45, 8)}) {
    EXPECT_EQ(Greens(OctreeFile(build(room, in_unit_voxels(100))),
                     looking({60, 60, 50}, glm::dvec3(0), 100), settings)
                  .mean,
              0);
  }
}

// Diffuse rays alone would meet it once in 300 samples.
TEST(Lighting, ASmallLampIsFoundAndGivesTheLightOfTheFormula) {
  Mesh mesh = floor_of(kWhite);
  mesh.use(glowing(0, 100)).add_quad({118.01, 200.5, 118.01}, {19.98, 0, 0}, {0, 0, 19.98});
  const Greens found(OctreeFile(build(mesh, in_unit_voxels(256))), kAtFloor,
                     in_linear_light(Shading::kPath, 32, 0));
  const double expected = 100 * 19.98 * 19.98 / glm::pi<double>() / (200.5 * 200.5);
  EXPECT_NEAR(found.mean, expected, 0.02 * expected);
  EXPECT_LT(found.deviation, 0.25 * expected);
}

TEST(Lighting, AnEnvironmentMapLightsFromWhereItIsBright) {
  const TempFolder folder;
  const OctreeFile floor(build(floor_of(kWhite), in_unit_voxels(256)));
  for (const Shading shading : {Shading::kLit, Shading::kPath}) {
    ImageSettings settings = in_linear_light(shading, 32, 0);
    settings.lighting.environment = write_map(folder, [](int, int y) { return y < 16 ? 1 : 5; });
    EXPECT_NEAR(Greens(floor, kAtFloor, settings).mean, 2, 0.06);

    write_map(folder, [](int x, int y) { return x == 48 && y == 8 ? 10 : -20; });
    const double from_zenith = glm::pi<double>() * 8.5 / 32;
    const double expected =
        1024 * glm::two_pi<double>() / 64 / 32 * std::sin(from_zenith) * std::cos(from_zenith);
    const Greens found(floor, kAtFloor, settings);
    EXPECT_NEAR(found.mean, expected, 0.02 * expected);
    EXPECT_LT(found.deviation, 0.15 * expected);

    // Three quarters across the map is +X, and half a turn takes it out from behind the wall.
    const OctreeFile walled(
        build(floor_of(kWhite).use(0).add_quad({140, 0, 0}, {0, 100, 0}, {0, 0, 256}),
              in_unit_voxels(256)));
    EXPECT_LT(Greens(walled, kAtFloor, settings).mean, 0.01 * expected);
    settings.lighting.environment_degrees = 180;
    EXPECT_NEAR(Greens(walled, kAtFloor, settings).mean, expected, 0.02 * expected);
  }
}

TEST(Lighting, AWallHidesHalfOfTheSkyWithLessNoiseThanChanceWouldGive) {
  const OctreeFile file(
      build(floor_of(kWhite).use(0).add_quad({130, 0, 0}, {0, 256, 0}, {0, 0, 256}),
            in_unit_voxels(256)));
  ImageSettings settings = in_linear_light(Shading::kLit, 100, 1);
  settings.lighting.occlusion_radius = 1e6;
  const Greens found(file, kAtFloor, settings);
  EXPECT_NEAR(found.mean, 0.505, 0.01);
  EXPECT_LT(found.deviation, 0.5 / std::sqrt(100) / 2);
  settings.lighting.occlusion_radius = 1;
  EXPECT_NEAR(Greens(file, kAtFloor, settings).mean, 1, 1e-3);
}

TEST(Lighting, ExposureDoublesAndTheToneMapKeepsHighlightsApart) {
  const OctreeFile floor(build(floor_of(kWhite), in_unit_voxels(256)));
  const auto green = [&](double sky, double stops, bool has_tone_map) {
    ImageSettings settings = in_linear_light(Shading::kLit, 1, sky);
    settings.is_high_range = false;
    settings.exposure_stops = stops;
    settings.has_tone_map = has_tone_map;
    return color_at(render(floor, {kAtFloor}, settings).images[0], 0, 0) >> 8 & 255;
  };
  EXPECT_EQ(green(0.503, 0, true), 0xBCU);
  EXPECT_EQ(green(0.503 / 4, 2, true), 0xBCU);
  EXPECT_EQ(green(1.1, 0, false), 255U);
  EXPECT_LT(green(1.1, 0, true) + 3, green(2, 0, true));
  EXPECT_LT(green(2, 0, true), 255U);
}

// More samples than one pass takes, with lamps.
TEST(Lighting, PathsGiveTheSameBytesAtAnyBudgetAndOthersWithAnotherSeed) {
  Random random(8);
  Mesh mesh = Mesh().add_litter(random, 600, 512);
  mesh.use(glowing(kWhite, 4)).add_sphere(glm::dvec3(250), 30, 6);
  const OctreeFile file(build(mesh, in_unit_voxels(512)));
  ASSERT_GT(file.header().address_space_bytes(), 2 * kMiB);
  const std::vector cameras = {looking({600, 500, 700}, glm::dvec3(256)),
                               looking({200, 200, 200}, {400, 300, 300}, 90)};
  ImageSettings settings = test_settings(Shading::kPath, 0.2, {27, 18});
  settings.samples = 2 * ImageSettings::kSamplesPerPass + 1;
  settings.lighting.bounces = 3;
  settings.has_gbuffer = true;
  const auto expected = render(file, cameras, settings, resident()).images;
  for (const u64 budget : {2 * kMiB, 100 * kMiB})
    EXPECT_TRUE(render(file, cameras, settings, paged(budget)).images == expected) << budget;
  settings.seed = 1;
  const Image reseeded = render(file, cameras, settings, resident()).images[0];
  EXPECT_NE(reseeded.planes[kColorPlane], expected[0].planes[kColorPlane]);
  EXPECT_EQ(reseeded.planes[kGbufferPlane], expected[0].planes[kGbufferPlane]);
}

}  // namespace
}  // namespace octavo::test
