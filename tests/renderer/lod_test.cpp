// Level of detail changes the speed, and not the picture.
#include <gtest/gtest.h>

#include "tests/support/forest.h"
#include "tests/support/rendering.h"

namespace octavo::test {
namespace {

struct Comparison {
  Comparison(const OctreeFile& file, const Camera& camera, u32 side, u32 samples) {
    ImageSettings settings = test_settings(Shading::kLit, 1, {side, side});
    settings.samples = samples;
    const Rendered usual = render(file, {camera}, settings, paged({}));
    settings.lod_pixels = 0;
    const Rendered full = render(file, {camera}, settings, paged({}));
    coarse = usual.images[0];
    exact = full.images[0];
    page_share = static_cast<double>(usual.stats.pages_loaded) /
                 static_cast<double>(full.stats.pages_loaded);
    mask_ratio = static_cast<double>(hit_count(coarse)) / static_cast<double>(hit_count(exact));
    for (u32 block = 0; block < side / 16 * (side / 16); ++block) {
      const glm::uvec2 corner = glm::uvec2(block % (side / 16), block / (side / 16)) * 16U;
      block_error = std::max(
          block_error,
          std::abs(mean_brightness(coarse, corner, 16) / mean_brightness(exact, corner, 16) - 1));
    }
  }

  Image coarse;
  Image exact;
  double page_share;
  double mask_ratio;
  double block_error = 0;
};

TEST(Lod, ASolidKeepsItsDepthOutlineAndLight) {
  const OctreeFile file(build(Mesh().add_sphere(glm::dvec3(1024), 1000, 40), in_unit_voxels(2048)));
  const Camera camera = looking({3000, 2500, 4000}, glm::dvec3(1024), 35);
  const Comparison both(file, camera, 256, 8);
  EXPECT_LT(both.page_share, 0.3);
  EXPECT_NEAR(both.mask_ratio, 1, 0.003);
  EXPECT_LT(both.block_error, 0.03);
  double sum = 0;
  for (size_t pixel = 0; pixel < both.exact.pixel_count(); ++pixel) {
    if (both.exact.depth(pixel) > 0) sum += both.coarse.depth(pixel) / both.exact.depth(pixel) - 1;
  }
  EXPECT_NEAR(
      sum / static_cast<double>(hit_count(both.exact)) * camera.lens_for({256, 256}).focal.y, 0,
      0.1);
}

TEST(Lod, NetsAndWiresKeepWhatTheyCover) {
  Mesh strips;
  Mesh wires;
  Mesh slanted;
  for (int index = 0; index < 95; ++index) {
    const double at = 21.3 * index + 5;
    strips.add_quad({at, 1024, 0}, {1.5, 0, 0}, {0, 0, 2048})
        .add_quad({0, 1024, at}, {0, 0, 1.5}, {2048, 0, 0});
    wires.add_box({{at, 1000.3, 0}, {at + 1.5, 1001.8, 2048}});
    slanted.add_quad({at, 600, 0}, {1.5, 0.3, 0}, {150, 800, 2048});
  }
  for (const Mesh& net : {strips, wires, slanted}) {
    const OctreeFile file(build(net, in_unit_voxels(2048)));
    for (const double fov : {30.0, 90.0}) {
      ImageSettings settings = test_settings(Shading::kFlat, 1, {96, 96});
      settings.samples = 64;
      const auto covered = [&] {
        return mean_brightness(
            render(file, {looking({1500, 4500, 2500}, glm::dvec3(1024), fov)}, settings).images[0],
            {0, 0}, 96);
      };
      const double coarse = covered();
      settings.lod_pixels = 0;
      EXPECT_NEAR(coarse / covered(), 1, 0.1) << net.triangles.size() << " " << fov;
    }
  }
}

TEST(Lod, FoliageKeepsItsLightAndNeedsFewPages) {
  Sources forest;
  forest.push_back(make_forest(1024, 5));
  const OctreeFile file(build(std::move(forest), at_resolution(1024)));
  const Comparison both(file, looking({1500, 1300, 1900}, {512, 100, 512}, 35), 48, 128);
  EXPECT_LT(both.page_share, 0.5);
  EXPECT_NEAR(both.mask_ratio, 1, 0.1);
  EXPECT_LT(both.block_error, 0.1);
}

TEST(Lod, SmallFilesOfCubesAreDrawnInFullByDefault) {
  ImageSettings settings = test_settings(Shading::kFlat, 0, {40, 30});
  settings.draws_cubes = true;
  const auto draw = [&](std::optional<double> lod) {
    settings.lod_pixels = lod;
    return render(busy_scene(), {busy_views()[0]}, settings).images;
  };
  EXPECT_TRUE(draw({}) == draw(0));
  EXPECT_FALSE(draw({}) == draw(1));
}

}  // namespace
}  // namespace octavo::test
