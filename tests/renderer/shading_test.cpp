#include <gtest/gtest.h>

#include <set>

#include "tests/support/rendering.h"

namespace octavo::test {
namespace {

std::set<u32> colors_of_hits(const Image& image) {
  std::set<u32> colors;
  for (u32 pixel = 0; pixel < image.pixel_count(); ++pixel) {
    if (image.depth(pixel) > 0)
      colors.insert(color_at(image, pixel % image.size.x, pixel / image.size.x));
  }
  return colors;
}

u32 green(u32 color) { return (color >> 8) & 255; }

u32 green_range(const std::set<u32>& colors) {
  const auto [darkest, lightest] = std::minmax_element(
      colors.begin(), colors.end(), [](u32 a, u32 b) { return green(a) < green(b); });
  return green(*lightest) - green(*darkest);
}

Camera facing_square(double side) {
  Camera camera = looking({side / 2, side / 2, 2 * side}, {side / 2, side / 2, 0});
  camera.ortho_height = side;
  return camera;
}

TEST(Shading, FlatGivesEveryByteBackUnchangedTopRowFirst) {
  const auto color = [](u32 x, u32 y) { return (16 * y + x) * 0x010001 | (255 - 16 * y - x) << 8; };
  Mesh mesh;
  for (u32 index = 0; index < 256; ++index) {
    mesh.use(color(index % 16, index / 16))
        .add_quad(glm::dvec3(index % 16, 15 - index / 16, 3) + 0.25, {0.5, 0, 0}, {0, 0.5, 0});
  }
  ImageSettings settings = test_settings(Shading::kFlat, 1, {16, 16});
  settings.samples = 5;
  settings.draws_cubes = true;
  const Image image =
      render(OctreeFile(build(mesh, in_unit_voxels(16))), {facing_square(16)}, settings).images[0];
  for (u32 index = 0; index < 256; ++index) {
    EXPECT_EQ(color_at(image, index % 16, index / 16), color(index % 16, index / 16));
    EXPECT_FLOAT_EQ(image.depth(index), 28);
  }
}

TEST(Shading, CoarseCellsAndSamplesBothAverageInLinearLight) {
  Mesh stripes;
  for (int x = 0; x < 256; ++x)
    stripes.use(x % 2 == 0 ? kWhite : 0).add_quad({x + 0.001, 0, 0}, {0.998, 0, 0}, {0, 256, 0});
  const OctreeFile file(build(stripes, in_unit_voxels(256)));
  for (const u32 side : {50U, 12U}) {
    const Image coarse =
        render(file, {facing_square(256)}, test_settings(Shading::kFlat, 1, {side, side}))
            .images[0];
    EXPECT_EQ(colors_of_hits(coarse), std::set<u32>{0xBCBCBC});
  }
  ImageSettings settings = test_settings(Shading::kFlat, 0, {128, 128});
  settings.samples = 64;
  for (const u32 color : colors_of_hits(render(file, {facing_square(256)}, settings).images[0]))
    EXPECT_NEAR(green(color), 0xBC, 6);
}

TEST(Shading, ARoofCastsAShadow) {
  Mesh mesh = Mesh().add_quad({0, 0, 0}, {0, 0, 200}, {200, 0, 0});
  const auto floor_color = [&] {
    return color_at(
        render(OctreeFile(build(mesh, in_unit_voxels(200))),
               {looking({100, 10, 120}, {100, 0, 100})}, test_settings(Shading::kLit, 1, {1, 1}))
            .images[0],
        0, 0);
  };
  const u32 in_sun = floor_color();
  mesh.add_quad({0, 40, 0}, {0, 0, 200}, {200, 0, 0});
  EXPECT_GT(green(in_sun), green(floor_color()) + 50);
}

// The cut edge of a sheet from 0 to 2048 in X and Z belongs to neither of its sides.
Image without_rim(Image image, const Camera& camera) {
  for (size_t pixel = 0; pixel < image.pixel_count(); ++pixel) {
    const WorldRay ray = camera.ray_through(
        glm::dvec2(pixel % image.size.x, pixel / image.size.x) + 0.5, image.size);
    const glm::dvec3 at = ray.origin + ray.direction * double{image.depth(pixel)};
    if (std::min({at.x, at.z, 2048 - at.x, 2048 - at.z}) < 100)
      image.planes[kDepthPlane][pixel] = 0;
  }
  return image;
}

TEST(Shading, ASlopeIsEvenlyLitAtEveryLevelOfDetailFromEitherWinding) {
  const glm::dvec3 u(2048, 700, 0);
  const glm::dvec3 v(0, 300, 2048);
  const std::vector cameras = {looking({50, 120, 50}, {1500, 600, 1500}, 60),
                               looking({1024, 4000, 3000}, {1024, 500, 1024})};
  std::set<u32> colors;
  for (const Mesh& slope : {Mesh().add_quad({0, 0, 0}, u, v), Mesh().add_quad({0, 0, 0}, v, u)}) {
    const OctreeFile file(build(slope, in_unit_voxels(2048)));
    for (const double lod : {0.0, 1.0, 3.0}) {
      const auto images =
          render(file, cameras, test_settings(Shading::kLit, lod, {200, 150})).images;
      for (size_t view = 0; view < cameras.size(); ++view)
        colors.merge(colors_of_hits(without_rim(images[view], cameras[view])));
    }
  }
  EXPECT_LE(green_range(colors), 2U);
  EXPECT_GT(green(*colors.begin()), 180U);
}

TEST(Shading, CoarseCellsLeaveNoHoles) {
  const OctreeFile file(build(Mesh().add_sphere(glm::dvec3(512), 500, 30), in_unit_voxels(1024)));
  const std::vector cameras = {looking({512, 30, 512}, {900, 200, 512}, 120),
                               looking({100, 512, 512}, {900, 512, 512}, 90)};
  for (const double lod : {1.0, 4.0}) {
    for (const Image& image :
         render(file, cameras, test_settings(Shading::kFlat, lod, {320, 240})).images) {
      EXPECT_EQ(hit_count(image), image.pixel_count());
    }
  }
}

TEST(Shading, BothSidesOfAThinWallFaceTheirViewer) {
  const glm::dvec3 u(0, 0, 100);
  const glm::dvec3 v(100, 20, 0);
  const OctreeFile file(
      build(Mesh().add_quad({0, 40, 0}, u, v).add_quad({0, 39.8, 0}, v, u), in_unit_voxels(100)));
  const auto images =
      render(file,
             {looking({50, 90, 60}, glm::dvec3(50), 30), looking({50, 10, 60}, glm::dvec3(50), 30)},
             test_settings(Shading::kLit, 1))
          .images;
  const auto above = colors_of_hits(images[0]);
  const auto below = colors_of_hits(images[1]);
  EXPECT_LE(green_range(above), 2U);
  EXPECT_LE(green_range(below), 4U);
  EXPECT_GT(green(*above.begin()), green(*below.begin()) + 70);
}

TEST(Shading, FlatImagesHaveTheNormalsOfLitOnesAndKeepTheirColours) {
  const auto image_of = [](Shading shading, bool has_gbuffer) {
    ImageSettings settings = test_settings(shading, 1, {300, 200});
    settings.has_gbuffer = has_gbuffer;
    settings.samples = 2;
    return render(busy_scene(), {busy_views()[0]}, settings).images[0];
  };
  const Image flat = image_of(Shading::kFlat, true);
  EXPECT_TRUE(flat.planes[kGbufferPlane] == image_of(Shading::kLit, true).planes[kGbufferPlane]);
  EXPECT_TRUE(flat.planes[kColorPlane] == image_of(Shading::kFlat, false).planes[kColorPlane]);
}

TEST(Shading, EmissionShinesInTheDark) {
  Material lamp;
  lamp.color = 0;
  lamp.emission = {0, 0.5, 3};
  const OctreeFile file(
      build(Mesh().use(lamp).add_box({glm::dvec3(0), glm::dvec3(64)}), in_unit_voxels(64)));
  ImageSettings settings = test_settings(Shading::kLit, 1);
  settings.has_tone_map = false;
  const Image image = render(file, {looking(glm::dvec3(32), glm::dvec3(0))}, settings).images[0];
  for (const u32 color : colors_of_hits(image)) {
    EXPECT_EQ(color & 0xFF00FF, 0xFF0000U);
    EXPECT_NEAR(green(color), 0xBC, 1);
  }
}

}  // namespace
}  // namespace octavo::test
