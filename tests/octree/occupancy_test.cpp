#include "tests/support/reference.h"
#include "tests/support/temp_folder.h"

namespace octavo::test {
namespace {

std::set<VoxelKey> occupied(const Mesh& mesh, const BuildOptions& options) {
  std::set<VoxelKey> keys;
  for (const auto& [key, values] : voxels_of(build(mesh, options))) keys.insert(key);
  return keys;
}

u64 shell_voxels(u64 side) {
  return side * side * side - (side > 2 ? (side - 2) * (side - 2) * (side - 2) : 0);
}

TEST(Occupancy, MatchesBruteForceOnRandomTriangles) {
  constexpr double kMargin = 0x1p-19;
  for (u32 seed = 0; seed < 12; ++seed) {
    Random random(seed);
    const int side = random.whole(3, 300);
    const Mesh mesh = Mesh().add_litter(random, 40, side);
    const auto found = occupied(mesh, in_unit_voxels(side));
    const auto at_least = reference_voxelise(mesh.triangles, side, kMargin, 1 - kMargin);
    const auto at_most = reference_voxelise(mesh.triangles, side, -kMargin, 1 + kMargin);
    EXPECT_TRUE(std::includes(found.begin(), found.end(), at_least.begin(), at_least.end()))
        << seed;
    EXPECT_TRUE(std::includes(at_most.begin(), at_most.end(), found.begin(), found.end())) << seed;
  }
}

// With corners on the lattice, every tie is exact. Segments and points are among them.
TEST(Occupancy, CellsAreHalfOpen) {
  Random random(1);
  for (int round = 0; round < 300; ++round) {
    const glm::dvec3 base = random.whole_point(0, 70);
    const int reach = random.whole(0, 7);
    const Corners corners = {base + random.whole_point(0, reach),
                             base + random.whole_point(0, reach),
                             base + random.whole_point(0, reach)};
    const Mesh mesh = Mesh().add_triangle(corners[0], corners[1], corners[2]);
    ASSERT_EQ(occupied(mesh, in_unit_voxels(80)),
              reference_voxelise(mesh.triangles, 80, -1e-9, 1 - 1e-5))
        << round;
  }
}

TEST(Occupancy, CubeIsAnExactShellAtEveryResolution) {
  const glm::dvec3 survey(665171.375, 5400000.789, 233.514);
  for (const Box& box : {Box{glm::dvec3(0), glm::dvec3(1)},
                         Box{glm::dvec3(-0.35), glm::dvec3(0.35)}, Box{survey, survey + 0.7}}) {
    for (const u32 side :
         {1U, 2U, 3U, 4U, 5U, 7U, 16U, 17U, 49U, 64U, 65U, 100U, 255U, 257U, 1000U}) {
      const OctreeFile file(build(Mesh().add_box(box), at_resolution(side)));
      EXPECT_EQ(file.header().voxel_count, shell_voxels(side)) << side;
      EXPECT_EQ(file.header().resolution, (std::array{side, side, side}));
    }
  }
}

TEST(Occupancy, VoxelSizeThatDividesTheBoxAddsNoLayer) {
  BuildOptions options;
  options.voxel_size = 0.1;
  const Header header =
      OctreeFile(build(Mesh().add_box({{0.1, 0.1, 0.1}, {0.4, 0.8, 1.25}}), options)).header();
  EXPECT_EQ(header.resolution, (std::array{3U, 7U, 12U}));
  EXPECT_EQ(header.voxel_count, 3U * 7 * 12 - 1 * 5 * 10);
}

TEST(Occupancy, FlatMeshIsOneLayer) {
  const Header header =
      OctreeFile(build(Mesh().add_quad({0, 5, 0}, {2, 0, 0}, {0, 0, 1}), at_resolution(64)))
          .header();
  EXPECT_EQ(header.resolution, (std::array{64U, 1U, 32U}));
  EXPECT_EQ(header.voxel_count, 64U * 32);
}

TEST(Occupancy, SliverAcrossTheLargestGridIsUnbrokenAndThin) {
  const glm::dvec3 end(kMaxResolution, 700001.3, 333.7);
  const Mesh mesh = Mesh().add_triangle({0, 0, 0}, end, end - glm::dvec3(0, 1e-5, 0));
  const u64 count = OctreeFile(build(mesh, at_resolution(kMaxResolution))).header().voxel_count;
  // A line enters a new voxel at each boundary that it crosses.
  EXPECT_NEAR(static_cast<double>(count), end.x + end.y + end.z, 20);
}

TEST(Occupancy, BoundsCropWhatIsOutside) {
  BuildOptions options = in_unit_voxels(10);
  const Mesh floor = Mesh()
                         .add_quad({-1e6, 3.5, -1e6}, {2e6, 0, 0}, {0, 0, 2e6})
                         .add_box({glm::dvec3(20), glm::dvec3(30)});
  EXPECT_EQ(occupied(floor, options).size(), 100U);
  options.bounds = Box{glm::dvec3(40), glm::dvec3(50)};
  EXPECT_THAT(error_of([&] { build(floor, options); }),
              testing::HasSubstr("nothing lies inside --bounds"));
}

TEST(Occupancy, GridPastTheLimitsIsRefused) {
  BuildOptions options;
  options.voxel_size = 1e-7;
  EXPECT_THAT(error_of([&] {
                build(Mesh().add_box({glm::dvec3(0), glm::dvec3(1)}), options);
              }),
              testing::HasSubstr("the limit is 1048576"));
  EXPECT_THAT(error_of([] {
                build(Mesh().add_triangle({1, 1, 1}, {1, 1, 1}, {1, 1, 1}), {});
              }),
              testing::HasSubstr("a single point"));
  EXPECT_THAT(error_of([] {
                build(Mesh().add_box({glm::dvec3(-1e308), glm::dvec3(1e308)}), {});
              }),
              testing::HasSubstr("is not from 1e-100 to 1e+100"));
}

}  // namespace
}  // namespace octavo::test
