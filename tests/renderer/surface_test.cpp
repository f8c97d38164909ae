// What is drawn inside voxels, against the triangles that went in.
#include <glm/gtc/quaternion.hpp>

#include "octree/base/color.h"
#include "tests/support/command.h"
#include "tests/support/reference.h"
#include "tests/support/rendering.h"

namespace octavo::test {
namespace {

const glm::dvec3 kCentre(128);

Mesh turned(Mesh mesh) {
  const glm::dquat turn = glm::angleAxis(0.7, glm::normalize(glm::dvec3(1, 2, 3)));
  for (Triangle& triangle : mesh.triangles) {
    for (glm::dvec3& position : triangle.positions)
      position = kCentre + turn * (position - kCentre);
  }
  return mesh;
}

Image draw(const Mesh& mesh, int side, const Camera& camera, const ImageSettings& settings) {
  return render(OctreeFile(build(mesh, in_unit_voxels(side))), {camera}, settings).images[0];
}

TEST(Surface, DepthAndMaskAreThoseOfTheTriangles) {
  const Camera camera = looking({330, 290, 420}, kCentre, 40);
  const ImageSettings settings = test_settings(Shading::kFlat, 0, {300, 300});
  const Mesh box = Mesh().add_box({glm::dvec3(60.3), glm::dvec3(195.6)});
  for (const Mesh& mesh : {Mesh().add_sphere(kCentre, 110, 16), box, turned(box),
                           turned(Mesh().add_quad({40, 50, 128}, {170, 0, 0}, {0, 150, 0})),
                           turned(Mesh().add_box({{40, 50, 128}, {210, 200, 128.6}}))}) {
    const Image image = draw(mesh, 256, camera, settings);
    const std::vector<double> truth = reference_depths(mesh.triangles, camera, settings.size);
    double hits = 0;
    double sum = 0;
    double absolute_sum = 0;
    for (size_t pixel = 0; pixel < truth.size(); ++pixel) {
      if (truth[pixel] == 0) continue;
      ASSERT_GT(image.depth(pixel), 0);
      hits += 1;
      sum += image.depth(pixel) - truth[pixel];
      absolute_sum += std::abs(image.depth(pixel) - truth[pixel]);
    }
    SCOPED_TRACE(mesh.triangles.size());
    EXPECT_LT(absolute_sum / hits, 0.1);
    EXPECT_LT(std::abs(sum / hits), 0.03);
    EXPECT_LT(static_cast<double>(hit_count(image)) / hits, 1.003);
  }
}

TEST(Surface, EveryNormalFacesTheCamera) {
  for (const bool cubes : {false, true}) {
    ImageSettings settings = test_settings(Shading::kFlat, 1, {200, 150});
    settings.has_gbuffer = true;
    settings.draws_cubes = cubes;
    const Camera camera = busy_views()[1];
    const Image image = render(busy_scene(), {camera}, settings).images[0];
    ASSERT_GT(hit_count(image), 10000U);
    for (u32 pixel = 0; pixel < image.pixel_count(); ++pixel) {
      const u32 steps = image.planes[kGbufferPlane][2 * size_t{pixel} + 1];
      const glm::dvec3 normal =
          glm::dvec3(glm::uvec3(steps, steps >> 10, steps >> 20) & 1023U) - double{NORMAL_STEPS};
      const WorldRay ray =
          camera.ray_through(glm::dvec2(pixel % 200, pixel / 200) + 0.5, settings.size);
      ASSERT_TRUE(image.depth(pixel) == 0 || glm::dot(normal, ray.direction) < 0) << pixel;
    }
  }
}

TEST(Surface, NoLightGetsIntoAClosedRoomAtAnyLevelOfDetail) {
  // Its eaves are sharp, and its faces are separate.
  const Mesh attic = Mesh()
                         .add_quad({20, 90, 20}, {216, 0, 0}, {0, 0, 216})
                         .add_quad({20, 90, 20}, {108, 50, 0}, {0, 0, 216})
                         .add_quad({128, 140, 20}, {108, -50, 0}, {0, 0, 216})
                         .add_triangle({20, 90, 20}, {236, 90, 20}, {128, 140, 20})
                         .add_triangle({20, 90, 236}, {236, 90, 236}, {128, 140, 236});
  const Mesh box = Mesh().add_box({glm::dvec3(64), glm::dvec3(176.5)});
  const glm::dvec3 eye(120, 110, 150);
  for (const Mesh& room : {attic, box, turned(box), Mesh().add_sphere(kCentre, 100, 3)}) {
    BuildOptions options = in_unit_voxels(256);
    options.resolution = 1024;
    const OctreeFile file(build(room, options));
    for (const auto& [shading, lod] : {std::pair(Shading::kLit, 0.0),
                                       {Shading::kLit, 1},
                                       {Shading::kLit, 7},
                                       {Shading::kPath, 2}}) {
      ImageSettings settings = test_settings(shading, lod, {120, 90});
      settings.samples = 2;
      settings.exposure_stops = 10;
      // With `lit`, the sky is only hidden nearby.
      if (shading == Shading::kLit) settings.lighting.sky = glm::dvec3(0);
      for (const Image& image :
           render(file, {looking(eye, {236, 90, 20}, 110), looking(eye, {20, 140, 236}, 110)},
                  settings)
               .images) {
        EXPECT_EQ(hit_count(image), image.pixel_count()) << lod;
        EXPECT_EQ(std::ranges::count(image.planes[kColorPlane], 0xFF000000), image.pixel_count())
            << lod;
      }
    }
  }
}

TEST(Surface, EachSideShowsItsOutermostLayer) {
  constexpr u32 kRed = 0x0000FF;
  constexpr u32 kBlue = 0xFF0000;
  const glm::dvec3 u(200, 0, 0);
  const glm::dvec3 v(0, 200, 0);
  for (const double gap : {0.0, 0.02, 0.5, 2.5}) {
    Mesh mesh = Mesh().use(kBlue).add_quad({28, 28, 128}, v, u);
    if (gap > 0) mesh.use(0x00FF00).add_quad({28, 28, 128 + gap / 2}, u, v);
    const OctreeFile file(
        build(turned(mesh.use(kRed).add_quad({28, 28, 128 + gap}, u, v)), in_unit_voxels(256)));
    // Voxels are large in the first picture, and coarse cells are drawn in the second.
    for (const auto& [side, least] : {std::pair(200U, 39980), {8U, 60}}) {
      const auto images =
          render(file,
                 {looking({200, 128, 400}, kCentre, 12), looking({60, 128, -150}, kCentre, 12)},
                 test_settings(Shading::kFlat, 1, {side, side}))
              .images;
      EXPECT_GE(std::ranges::count(images[0].planes[kColorPlane], kRed | 0xFF000000), least) << gap;
      EXPECT_GE(std::ranges::count(images[1].planes[kColorPlane], kBlue | 0xFF000000), least)
          << gap;
    }
  }
}

TEST(Surface, ColoursInACloseUpChangeSmoothly) {
  Mesh mesh = Mesh().use(kWhite).add_triangle({0, 0, 3.5}, {16, 0, 3.5}, {0, 16, 3.5});
  mesh.triangles[0].colors = {0x404040, kWhite, 0x404040};
  Camera camera = looking({5, 3, 20}, {5, 3, 0});
  camera.ortho_height = 2;
  const auto largest_step = [&](bool cubes) {
    ImageSettings settings = test_settings(Shading::kFlat, 0, {120, 40});
    settings.draws_cubes = cubes;
    const Image image = draw(mesh, 16, camera, settings);
    int most = 0;
    for (u32 x = 1; x < 120; ++x)
      most = std::max(most, std::abs(static_cast<int>(color_at(image, x, 20) & 255) -
                                     static_cast<int>(color_at(image, x - 1, 20) & 255)));
    return most;
  };
  EXPECT_GT(largest_step(true), 10);
  EXPECT_LE(largest_step(false), 2);
}

using SurfaceCommands = CommandTest;

TEST_F(SurfaceCommands, AVoxelModelBesideAMeshKeepsItsCubes) {
  folder_.write("block.binvox",
                std::string("#binvox 1\ndim 1 1 1\ntranslate 0.3 0 0.2\nscale 1\ndata\n\1\1"));
  folder_.write("floor.obj", "v -150.1 0 -77\nv 200 0 -77\nv 0 0 123\nf 1 2 3\n");
  output_of("octavo build block.binvox floor.obj -o both.octavo");
  const OctreeFile file(folder_ / "both.octavo");
  const Camera camera = looking({2.5, 2, 3}, {0.8, 0.5, 0.7}, 40);
  const ImageSettings settings = test_settings(Shading::kFlat, 0);
  const Image image = render(file, {camera}, settings).images[0];
  const Mesh scene = Mesh()
                         .add_box({{0.3, 0, 0.2}, {1.3, 1, 1.2}})
                         .add_triangle({-150.1, 0, -77}, {200, 0, -77}, {0, 0, 123});
  const std::vector<double> truth = reference_depths(scene.triangles, camera, settings.size);
  for (size_t pixel = 0; pixel < truth.size(); ++pixel)
    ASSERT_NEAR(image.depth(pixel), truth[pixel], 0.02) << pixel;
}

TEST_F(SurfaceCommands, AMeshGetsTheResolutionThatItsPictureNeeds) {
  folder_.write("sheet.obj", "v 0 0 0\nv 1 0 0\nv 0 0.1 0\nf 1 2 3\n");
  const auto pool_bytes = [&](const std::string& options) {
    output_of("octavo render sheet.obj -o a.png --shading flat --size 64x64 --stats s.json " +
              options);
    return read_json_object(folder_ / "s.json")["pool_bytes"].get<u64>();
  };
  EXPECT_EQ(pool_bytes(""), pool_bytes("--resolution 512"));
  EXPECT_EQ(pool_bytes("--zoom 64"), pool_bytes("--resolution 4096"));
  EXPECT_EQ(pool_bytes("--ortho 0.015625"), pool_bytes("--resolution 4096"));
  EXPECT_EQ(pool_bytes("--zoom 64 --cubes"), pool_bytes("--resolution 1024"));
  EXPECT_GT(pool_bytes("--resolution 4096"), pool_bytes("--resolution 1024"));
}

}  // namespace
}  // namespace octavo::test
