#include <numeric>

#include "octree/builder/triangles/job.h"
#include "tests/support/meshes.h"
#include "tests/support/temp_folder.h"

namespace octavo::test {
namespace {

using testing::HasSubstr;

std::vector<u8> content_of(const File& file) {
  std::vector<u8> bytes(file.size());
  file.read(0, bytes);
  return bytes;
}

// Everything goes through the disk, and buckets are as small as may be, so cubes are split on it
// again.
MemoryPlan starved_plan(unsigned threads) {
  MemoryPlan plan(MemoryPlan::kMinCapBytes, threads);
  plan.scratch_ram_bytes = 0;
  plan.bucket_triangles = Job::kMaxTriangles;
  return plan;
}

TEST(Builder, BytesDoNotDependOnMemoryOrThreads) {
  const TempFolder folder;
  Random random(3);
  Material material;
  material.color_map = TextureMap{folder.write_png("t.png", 200, [&](int, int) {
    return 0xFF000000 | static_cast<u32>(random.whole(0, kWhite));
  })};
  Mesh mesh;
  mesh.add_litter(random, 1500, 300).use(material).add_quad({0, 0, 0}, {300, 40, 0}, {0, 9, 300});
  // A teapot in a stadium, and a crowd in one voxel.
  mesh.use(0x2040F0).add_sphere({150, 150, 150}, 14, 50).add_sphere({77.5, 200.5, 31.5}, 0.4, 50);

  const auto expected = content_of(build(mesh, in_unit_voxels(300), MemoryPlan({}, 1)));
  EXPECT_TRUE(content_of(build(mesh, in_unit_voxels(300), MemoryPlan({}, 7))) == expected);
  EXPECT_TRUE(content_of(build(mesh, in_unit_voxels(300), starved_plan(1))) == expected);
  EXPECT_TRUE(content_of(build(mesh, in_unit_voxels(300), starved_plan(5))) == expected);
}

TEST(Builder, TeapotInTheLargestStadiumKeepsItsDetail) {
  const auto teapot = [](double at) { return Mesh().add_sphere(glm::dvec3(at + 32), 20.3, 40); };
  const u64 alone = OctreeFile(build(teapot(0), in_unit_voxels(64))).header().voxel_count;
  EXPECT_EQ(
      voxels_of(build(teapot(kMaxResolution - 64), in_unit_voxels(kMaxResolution), starved_plan(2)))
          .size(),
      alone);
}

TEST(Builder, SeveralSourcesKeepTheirOwnMaterials) {
  Sources sources;
  sources.push_back(
      std::make_unique<Mesh>(Mesh().use(0x0000FF).add_box({glm::dvec3(0), glm::dvec3(1)})));
  sources.push_back(
      std::make_unique<Mesh>(Mesh().use(0xFF0000).add_box({glm::dvec3(3), glm::dvec3(4)})));
  const Voxels voxels = voxels_of(build(std::move(sources), at_resolution(40)));
  EXPECT_EQ(voxels.at({0, 0, 0})[CHANNEL_COLOR], 0x0000FFU);
  EXPECT_EQ(voxels.at({39, 39, 39})[CHANNEL_COLOR], 0xFF0000U);
}

TEST(Builder, FewerAttributesKeepTheSameVoxels) {
  Random random(4);
  const Mesh mesh = Mesh().add_litter(random, 50, 100);
  BuildOptions options = in_unit_voxels(100);
  const Voxels full = voxels_of(build(mesh, options));
  options.attributes = Attributes::kColor;
  const Voxels colored = voxels_of(build(mesh, options));
  options.attributes = Attributes::kNone;
  const Voxels bare = voxels_of(build(mesh, options));
  ASSERT_EQ(colored.size(), full.size());
  ASSERT_EQ(bare.size(), full.size());
  for (const auto& [key, values] : full) {
    ASSERT_EQ(colored.at(key)[CHANNEL_COLOR], values[CHANNEL_COLOR]);
    ASSERT_EQ(bare.at(key)[CHANNEL_COLOR], DEFAULT_COLOR);
  }
}

TEST(Builder, TextureTooLargeForTheCapNamesACapThatWorks) {
  const TempFolder folder;
  Material material;
  material.color_map = TextureMap{
      folder.write("atlas.pgm", "P5 4096 4096 255 " + std::string(size_t{4096} * 4096, 'x'))};
  const Mesh mesh = Mesh().use(material).add_quad({0, 0, 0}, {1, 0, 0}, {0, 1, 0});
  const std::string message =
      error_of([&] { build(mesh, at_resolution(8), MemoryPlan(128 * kMiB, {})); });
  ASSERT_THAT(message, testing::ContainsRegex("atlas.pgm.*use --memory [0-9]+M"));
  const u64 named = std::stoull(message.substr(message.rfind("--memory") + 9)) * kMiB;
  EXPECT_EQ(voxels_of(build(mesh, at_resolution(8), MemoryPlan(named, {}))).size(), 64U);
}

TEST(Builder, OctreeLargerThanTheDiskIsRefusedBeforeTheWork) {
  Random random(6);
  // Hundreds of terabytes.
  const Mesh mesh = Mesh().add_litter(random, 200000, 1);
  EXPECT_THAT(error_of([&] { build(mesh, at_resolution(kMaxResolution)); }),
              testing::AllOf(HasSubstr("would take about"), HasSubstr("would fit")));
}

TEST(Scratch, ReadsBackAcrossRamAndDiskAndReusesItsExtents) {
  const TempFolder folder;
  ScratchSpace space(folder.path(), 2 * kMiB);
  for (u32 round = 0; round < 2; ++round) {
    std::vector<u32> written(700000);
    std::iota(written.begin(), written.end(), round);
    Scratch scratch(space);
    scratch.append(written);
    std::vector<u32> read;
    scratch.read_items(0, written.size(), read);
    EXPECT_TRUE(read == written);
    EXPECT_FALSE(scratch.is_in_ram());
    EXPECT_THAT(folder.names(), testing::IsEmpty());
  }
}

}  // namespace
}  // namespace octavo::test
