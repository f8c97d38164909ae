#include <gtest/gtest.h>

#include "tests/support/reference.h"
#include "tests/support/rendering.h"

namespace octavo::test {
namespace {

constexpr double kMiss = std::numeric_limits<double>::infinity();

std::vector<std::optional<RayHit>> trace(const OctreeFile& file, const std::vector<WorldRay>& rays,
                                         const DeviceInfo& device = test_device(),
                                         const RenderLimits& limits = resident(),
                                         bool draws_cubes = true) {
  std::vector<RayQuery> queries(rays.size());
  const Grid grid = file.header().grid();
  std::transform(rays.begin(), rays.end(), queries.begin(),
                 [&](const WorldRay& ray) { return rebase(grid, ray).query; });
  Reporter silent;
  ImageSettings settings;
  settings.draws_cubes = draws_cubes;
  const auto answers = Session(file, device, settings, limits, silent).trace(queries);
  std::vector<std::optional<RayHit>> hits;
  for (size_t index = 0; index < rays.size(); ++index)
    hits.push_back(rebase(grid, rays[index]).hit_of(answers[index]));
  return hits;
}

// Components are often exactly +0 or -0, or equal in size, which leads through edges and corners.
glm::dvec3 awkward_direction(Random& random) {
  const std::array choices = {0.0, -0.0, 1.0, -1.0, 0.5, -2.0, 1e-30, -1e-9};
  glm::dvec3 direction(0);
  while (largest(glm::abs(direction)) < 0.1) {
    for (int axis = 0; axis < 3; ++axis)
      direction[axis] = choices[static_cast<size_t>(random.whole(0, 7))];
  }
  return direction;
}

void expect_depths_match_reference(const OctreeFile& file, const Camera& camera,
                                   double reach_voxels) {
  const ReferenceTracer reference(voxels_of(file));
  const Grid grid = file.header().grid();
  ImageSettings settings = test_settings(Shading::kFlat, 0, {61, 43});
  settings.draws_cubes = true;
  const Image image = render(file, {camera}, settings).images[0];
  int hits = 0;
  for (u32 pixel = 0; pixel < image.pixel_count(); ++pixel) {
    const WorldRay ray =
        camera.ray_through(glm::dvec2(pixel % 61, pixel / 61) + 0.5, settings.size);
    const double depth = image.depth(pixel);
    hits += depth > 0 ? 1 : 0;
    ASSERT_TRUE(reference.allows({grid.to_voxels(ray.origin), ray.direction},
                                 depth > 0 ? depth / grid.voxel_size : kMiss,
                                 edge_tolerance(reach_voxels)))
        << pixel;
  }
  EXPECT_GT(hits, 200);
}

TEST(Traversal, AgreesWithTheReferenceOnRandomScenes) {
  for (const int side : {9, 60, 300}) {
    Random random(static_cast<u32>(side));
    const OctreeFile file(build(Mesh().add_litter(random, 80, side), in_unit_voxels(side)));
    const Voxels voxels = voxels_of(file);
    const ReferenceTracer reference(voxels);
    std::vector<WorldRay> rays;
    for (int index = 0; index < 4000; ++index) {
      const glm::dvec3 origin = random.point(-side, 2 * side);
      rays.push_back({origin, glm::normalize(random.point(0, side) - origin)});
      rays.push_back({random.point(0, side), awkward_direction(random)});
    }
    const auto hits = trace(file, rays);
    const double tolerance = edge_tolerance(4 * side);
    for (size_t index = 0; index < rays.size(); ++index) {
      const auto& hit = hits[index];
      ASSERT_TRUE(reference.allows(rays[index], hit ? hit->distance : kMiss, tolerance))
          << side << " " << index;
      if (!hit) continue;
      ASSERT_TRUE(voxels.contains({hit->voxel.x, hit->voxel.y, hit->voxel.z}));
      const glm::dvec3 point = rays[index].origin + rays[index].direction * hit->distance;
      ASSERT_LE(largest(glm::abs(point - glm::dvec3(hit->voxel) - 0.5)), 0.5 + tolerance);
    }
    EXPECT_GT(
        std::count_if(hits.begin(), hits.end(), [](const auto& hit) { return hit.has_value(); }),
        300);
  }
}

// The voxels of |x| + |y| + |z| = radius share only edges, so it is the thinnest closed shell.
Mesh diamond_of_specks(int radius) {
  Mesh mesh;
  for (int x = -radius; x <= radius; ++x) {
    for (int y = std::abs(x) - radius; y <= radius - std::abs(x); ++y) {
      const int z = radius - std::abs(x) - std::abs(y);
      for (const int side : {z, -z})
        mesh.add_quad(glm::dvec3(x, y, side) + (radius + 0.25), {0.5, 0, 0}, {0, 0.5, 0});
    }
  }
  return mesh;
}

TEST(Traversal, NoRayLeaksThroughAClosedShell) {
  constexpr int kSide = 161;
  const glm::dvec3 centre(80);
  for (const Mesh& shell : {diamond_of_specks(80), Mesh().add_sphere(centre, 77, 20),
                            Mesh().add_box({glm::dvec3(16), glm::dvec3(128)})}) {
    Random random(1);
    std::vector<WorldRay> rays;
    for (int index = 0; index < 25000; ++index) {
      const glm::dvec3 on_planes = centre + random.whole_point(-20, 20);
      const glm::dvec3 anywhere = centre + random.point(-20, 20);
      const glm::dvec3 inward = awkward_direction(random);
      rays.push_back({on_planes, awkward_direction(random)});
      rays.push_back({on_planes + 0.5, awkward_direction(random)});
      rays.push_back({on_planes, random.whole_point(0, kSide) + glm::dvec3(200, 0, 0) - on_planes});
      rays.push_back({anywhere, random.whole_point(0, kSide) - anywhere});
      rays.push_back({on_planes - inward * std::exp2(random.whole(10, 36)), inward});
    }
    const auto hits = trace(OctreeFile(build(shell, in_unit_voxels(kSide))), rays);
    for (size_t index = 0; index < rays.size(); ++index) {
      ASSERT_TRUE(hits[index]) << index;
      // One from outside must stop at the near side.
      const glm::dvec3 point =
          rays[index].origin + rays[index].direction * hits[index].value().distance;
      ASSERT_TRUE(index % 5 != 4 || glm::dot(point - centre, rays[index].direction) < 0) << index;
    }
  }
}

TEST(Traversal, NoRaySlipsThroughASurfaceAtItsEdgesOrCorners) {
  Random random(6);
  const glm::dvec3 centre(80);
  Mesh rough = Mesh().add_sphere(centre, 60, 150);
  for (Triangle& triangle : rough.triangles) {
    for (glm::dvec3& at : triangle.positions)
      at += (at - centre) * (0.03 * std::sin(at.x) * std::sin(2 * at.y + at.z));
  }
  for (const Mesh& shell :
       {rough, Mesh().add_sphere(centre, 77, 5), Mesh().add_sphere(centre, 1.7, 120),
        Mesh().add_box({glm::dvec3(16), glm::dvec3(128)}),
        Mesh().add_box({glm::dvec3(78.3), glm::dvec3(81.9)})}) {
    std::vector<WorldRay> rays;
    for (int index = 0; index < 30000; ++index) {
      const Corners& at = shell
                              .triangles[static_cast<size_t>(
                                  random.whole(0, static_cast<int>(shell.triangles.size()) - 1))]
                              .positions;
      const glm::dvec3 origin = centre + random.point(-0.5, 0.5);
      rays.push_back({origin, at[0] - origin});
      rays.push_back({origin, glm::mix(at[1], at[2], random.between(0, 1)) - origin});
      rays.push_back({centre, awkward_direction(random)});
      rays.push_back({origin, random.point(-1, 1)});
    }
    const auto hits = trace(OctreeFile(build(shell, in_unit_voxels(161))), rays, test_device(),
                            resident(), false);
    EXPECT_EQ(std::count(hits.begin(), hits.end(), std::nullopt), 0) << shell.triangles.size();
  }
}

TEST(Traversal, TiesFollowTheStatedRules) {
  const auto sample = [](Mesh& mesh, const glm::dvec3& at) {
    mesh.add_quad(at + 0.25, {0.5, 0, 0}, {0, 0.5, 0});
  };
  Mesh mesh;
  for (const glm::dvec3& at : {glm::dvec3(5, 4, 4), {4, 5, 4}, {20, 20, 20}}) sample(mesh, at);
  const auto hits =
      trace(OctreeFile(build(mesh, in_unit_voxels(32))), {{{4.5, 4.5, 4.5}, {1, 1, 0}},
                                                          {{20.5, 20.5, 20.5}, {0, -1, 0}},
                                                          {{0, 20, 20}, {1, 0.0, 0.0}},
                                                          {{0, 20, 20}, {1, -0.0, -0.0}},
                                                          {{0, 21, 20}, {1, -0.0, 0.0}}});
  EXPECT_EQ(hits[0].value().voxel, glm::ivec3(5, 4, 4)) << "X before Y";
  EXPECT_EQ(hits[1].value().distance, 0) << "from inside a voxel";
  EXPECT_EQ(hits[2].value().distance, 20) << "along a lower edge";
  EXPECT_EQ(hits[3].value().distance, 20) << "-0 is +0";
  EXPECT_FALSE(hits[4]) << "along an upper edge";
}

TEST(Traversal, CamerasAgreeWithTheReferenceAtSurveyCoordinates) {
  Random random(2);
  const glm::dvec3 origin(665171.375, 5400000.789, 233.5);
  Mesh mesh = Mesh().add_litter(random, 200, 2);
  for (Triangle& triangle : mesh.triangles) {
    for (glm::dvec3& position : triangle.positions) position += origin;
  }
  const OctreeFile file(build(mesh, at_resolution(130)));
  Camera camera = looking(origin + glm::dvec3(2.9, 2.1, 3.3), origin + 1.0);
  expect_depths_match_reference(file, camera, 500);
  expect_depths_match_reference(file, looking(origin + 1.0, origin, 120), 500);
  camera.ortho_height = 2.5;
  expect_depths_match_reference(file, camera, 500);
}

TEST(Traversal, CloseUpInTheFarCornerOfTheLargestGridAgreesWithTheReference) {
  const glm::dvec3 centre(kMaxResolution - 20.0);
  const OctreeFile file(build(Mesh().add_sphere(centre, 17.3, 9), in_unit_voxels(kMaxResolution)));
  expect_depths_match_reference(file, looking(centre + glm::dvec3(-31.3, 17.7, -22.1), centre),
                                100);
  expect_depths_match_reference(file, looking(centre + glm::dvec3(35.3, 27.7, 12.1), centre), 100);
}

// The other tests cover one of the two, whichever the device prefers.
TEST(Traversal, PacketsAndSingleRaysGiveTheSameBits) {
  DeviceInfo other = test_device();
  other.traces_packets = !other.traces_packets;
  for (const double lod : {0.0, 1.0}) {
    ImageSettings settings = test_settings(Shading::kLit, lod, {203, 150});
    settings.samples = 2;
    const RenderLimits limits = lod > 0 ? paged(3 * kMiB) : resident();
    EXPECT_TRUE(render(busy_scene(), busy_views(), settings, limits, other).images ==
                render(busy_scene(), busy_views(), settings, limits).images);
  }
  Random random(4);
  std::vector<WorldRay> rays(20001);
  for (WorldRay& ray : rays) ray = {random.point(0, 1024), awkward_direction(random)};
  for (const bool cubes : {false, true})
    EXPECT_TRUE(trace(busy_scene(), rays, other, resident(), cubes) ==
                trace(busy_scene(), rays, test_device(), resident(), cubes));
}

TEST(Traversal, DepthAloneIsThatOfAShadedImage) {
  for (const double lod : {0.0, 1.0}) {
    const auto depths = [&](Shading shading) {
      return render(busy_scene(), busy_views(), test_settings(shading, lod))
          .images[1]
          .planes[kDepthPlane];
    };
    EXPECT_EQ(depths(Shading::kNone), depths(Shading::kFlat));
  }
}

TEST(Traversal, BeamsChangeNoPixelEvenOfWiresAndSpecks) {
  Random random(3);
  Mesh mesh;
  for (int index = 0; index < 3000; ++index) {
    const glm::dvec3 at = random.point(0, 2048);
    const glm::dvec3 end = index % 100 == 0 ? random.point(0, 2048) : at;
    mesh.add_triangle(at, end, end);
  }
  const OctreeFile file(build(mesh.add_sphere(glm::dvec3(700), 200, 12), in_unit_voxels(2048)));
  std::vector<Camera> cameras = {looking({1024, 1024, 4000}, glm::dvec3(1024)),
                                 looking(glm::dvec3(1e7), glm::dvec3(900), 0.01)};
  for (int index = 0; index < 10; ++index) {
    const glm::dvec3 eye = random.point(-500, 2500);
    cameras.push_back(looking(eye, random.point(600, 1400), random.between(5, 150)));
    if (index % 3 == 0) cameras.back().ortho_height = random.between(100, 3000);
  }
  for (const double lod : {0.0, 1.0, 20.0}) {
    ImageSettings settings = test_settings(Shading::kFlat, lod, {403, 301});
    const auto with_beams = render(file, cameras, settings).images;
    settings.has_beams = false;
    EXPECT_TRUE(with_beams == render(file, cameras, settings).images) << lod;
    EXPECT_GT(hit_count(with_beams[0]), 1000U);
  }
}

TEST(Traversal, QueriesGetTheSameAnswersFromAnyPool) {
  Random random(3);
  std::vector<WorldRay> rays(6000);
  for (WorldRay& ray : rays) ray = {random.point(-200, 1200), random.point(-1, 1)};
  const auto expected = trace(busy_scene(), rays, test_device(), resident(), false);
  EXPECT_GT(std::count_if(expected.begin(), expected.end(),
                          [](const auto& hit) { return hit.has_value(); }),
            500);
  DeviceInfo other_lanes = test_device();
  other_lanes.traces_packets = !other_lanes.traces_packets;
  for (const DeviceInfo& device : {test_device(), other_lanes})
    EXPECT_TRUE(trace(busy_scene(), rays, device, paged(2 * kMiB), false) == expected);
  RenderLimits one_page = paged({});
  one_page.most_pool_pages = 1;
  rays.resize(40);
  EXPECT_TRUE(std::ranges::equal(trace(busy_scene(), rays, test_device(), one_page, false),
                                 std::span(expected).first(40)));
}

}  // namespace
}  // namespace octavo::test
