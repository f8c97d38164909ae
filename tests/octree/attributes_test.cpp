#include <numbers>
#include <set>

#include "octree/base/color.h"
#include "tests/support/meshes.h"
#include "tests/support/temp_folder.h"

namespace octavo::test {
namespace {

constexpr u32 kOpaque = 0xFF000000;

glm::dvec3 normal_of(const Voxels::mapped_type& values) {
  const Float4 normal = unpack_normal(values[CHANNEL_NORMAL]);
  return glm::normalize(glm::dvec3(normal[0], normal[1], normal[2]));
}

double degrees_between_lines(const glm::dvec3& a, const glm::dvec3& b) {
  return std::acos(std::min(std::abs(glm::dot(a, glm::normalize(b))), 1.0)) * 180 /
         std::numbers::pi;
}

Material textured(const Path& image) {
  Material material;
  material.color = kWhite;
  material.color_map = TextureMap{image};
  return material;
}

// A square in the plane Z = 0, `side` voxels wide.
Voxels voxels_of_square(const Material& material, int side) {
  return voxels_of(build(Mesh().use(material).add_quad({0, 0, 0}, {1, 0, 0}, {0, 1, 0}),
                         at_resolution(static_cast<u32>(side))));
}

TEST(Attributes, EverySrgbByteSurvivesLinearLight) {
  for (u32 byte = 0; byte < 256; ++byte) {
    EXPECT_EQ(Srgb::tables().from_linear(Srgb::tables().to_linear(byte * 0x010101)),
              byte * 0x010101);
  }
}

TEST(Attributes, PlainMaterialsAreExactEvenWhenEachVoxelHasItsOwn) {
  Random random(1);
  Mesh mesh;
  std::map<VoxelKey, u32> expected;
  for (int index = 0; index < 6000; ++index) {
    const glm::ivec3 at = random.whole_point(0, 19);
    // Near shades too, which a lossy code would merge.
    const auto color =
        static_cast<u32>(at.x < 10 ? random.whole(0, kWhite) : 0x808080 + random.whole(0, 3));
    if (!expected.try_emplace({at.x, at.y, at.z}, color).second) continue;
    mesh.use(color).add_quad(glm::dvec3(at) + 0.25, {0.5, 0, 0}, {0, 0.5, 0});
  }
  const Voxels voxels = voxels_of(build(mesh, in_unit_voxels(20)));
  ASSERT_EQ(voxels.size(), expected.size());
  for (const auto& [key, values] : voxels) ASSERT_EQ(values[CHANNEL_COLOR], expected[key]);
}

TEST(Attributes, TexturesKeep38DecibelsAndAreTheRightWayUp) {
  constexpr int kSide = 128;
  const TempFolder folder;
  for (const int noise : {0, 6, 40, 255}) {
    Random random(2);
    std::map<VoxelKey, u32> texels;
    const Path image = folder.write_png("noise.png", kSide, [&](int x, int y) {
      const glm::dvec3 color =
          (glm::dvec3(2 * x, 2 * y, x + y) + random.point(-noise, noise)) / 255.0;
      return kOpaque | (texels[{x, kSide - 1 - y, 0}] = pack_color(color.x, color.y, color.z));
    });
    double squared_error = 0;
    for (const auto& [key, values] : voxels_of_square(textured(image), kSide)) {
      const Float4 difference = unpack_bytes(values[CHANNEL_COLOR]) - unpack_bytes(texels.at(key));
      squared_error += dot3(difference, difference) / (3.0 * kSide * kSide);
    }
    EXPECT_GT(10 * std::log10(255 * 255 / squared_error), 38) << noise;
  }
}

TEST(Attributes, FineTexturesAreAveragedInLinearLight) {
  const TempFolder folder;
  const Path checks = folder.write_png(
      "checks.png", 256, [](int x, int y) { return kOpaque | ((x + y) % 2 == 0 ? kWhite : 0); });
  for (const int side : {1, 19, 64}) {
    for (const auto& [key, values] : voxels_of_square(textured(checks), side))
      ASSERT_EQ(values[CHANNEL_COLOR], 0xBCBCBCU);
  }
}

TEST(Attributes, SmallTrianglesCountByTheirArea) {
  const Mesh mesh = Mesh()
                        .use(kWhite)
                        .add_quad({0, 0, 0.5}, {0.2, 0, 0}, {0, 1, 0})
                        .use(0U)
                        .add_quad({0.2, 0, 0.5}, {0.8, 0, 0}, {0, 1, 0});
  EXPECT_EQ(voxels_of(build(mesh, in_unit_voxels(1))).begin()->second[CHANNEL_COLOR], 0x7C7C7CU);
}

TEST(Attributes, AlphaCutsVoxelsOutWithoutBleedingItsColour) {
  const TempFolder folder;
  Material by_color_map = textured(folder.write_png(
      "leaf.png", 64, [](int x, int) { return x < 32 ? 0xFF00C000 : 0x000000FF; }));
  Material by_mask;
  by_mask.color = 0x00C000;
  by_mask.alpha_map = TextureMap{
      folder.write_png("mask.png", 64, [](int x, int) { return kOpaque | (x < 32 ? kWhite : 0); })};
  for (const Material& material : {by_color_map, by_mask}) {
    const Voxels voxels = voxels_of_square(material, 100);
    EXPECT_EQ(voxels.size(), 50U * 100);
    for (const auto& [key, values] : voxels) ASSERT_EQ(values[CHANNEL_COLOR], 0x00C000U);
  }
}

TEST(Attributes, NormalsOfASphereAreWithinTwoDegrees) {
  for (const int side : {40, 250}) {
    const glm::dvec3 centre(side / 2.0);
    const Voxels voxels =
        voxels_of(build(Mesh().add_sphere(centre, side / 2.0, 24), in_unit_voxels(side)));
    double sum = 0;
    for (const auto& [key, values] : voxels)
      sum += degrees_between_lines(normal_of(values), corner_of(key) + 0.5 - centre);
    EXPECT_LT(sum / static_cast<double>(voxels.size()), 2) << side;
  }
}

TEST(Attributes, TheSidesOfAThinWallDoNotCancel) {
  const glm::dvec3 u(30, 0, 9);
  const glm::dvec3 v(0, 30, 4);
  const Mesh wall = Mesh().add_quad({1, 1, 1}, u, v).add_quad({1, 1, 1.2}, v, u);
  for (const auto& [key, values] : voxels_of(build(wall, in_unit_voxels(32)))) {
    ASSERT_LT(degrees_between_lines(normal_of(values), glm::cross(u, v)), 1);
  }
}

TEST(Attributes, EmissionIsStoredOnlyWhereAMaterialHasIt) {
  Material lamp;
  lamp.emission = {8, 0, 4};
  Mesh mesh = Mesh().add_quad({0, 0, 0}, {8, 0, 0}, {0, 8, 0}).use(lamp);
  EXPECT_FALSE(OctreeFile(build(mesh, in_unit_voxels(8))).header().has(CHANNEL_EMISSION));
  const OctreeFile file(build(mesh.add_quad({0, 0, 2}, {8, 0, 0}, {0, 8, 0}), in_unit_voxels(8)));
  EXPECT_EQ(file.header().emission_scale, 8);
  for (const auto& [key, values] : voxels_of(file))
    ASSERT_EQ(values[CHANNEL_EMISSION], key[2] == 2 ? 0xBC00FFU : 0);
}

TEST(Attributes, TheSurfaceChangesNoVoxel) {
  Random random(3);
  const Mesh mesh = Mesh().add_litter(random, 300, 200).add_sphere(glm::dvec3(90), 3, 90);
  const auto keys = [&](Attributes attributes) {
    BuildOptions options = in_unit_voxels(200);
    options.attributes = attributes;
    std::vector<VoxelKey> all;
    for (const auto& [key, values] : voxels_of(build(mesh, options))) all.push_back(key);
    return all;
  };
  EXPECT_EQ(keys(Attributes::kColorAndNormal), keys(Attributes::kNone));
}

// Each voxel has three layers, with colours and emission of their own.
TEST(Attributes, ACellThatOutgrowsItsPageKeepsItsFronts) {
  Random random(4);
  Mesh mesh;
  std::map<VoxelKey, std::set<u32>> colors;
  for (int index = 0; index < 3 * 4096; ++index) {
    const glm::ivec3 at = glm::ivec3(index, index >> 4, index >> 8) & 15;
    Material material;
    material.color = static_cast<u32>(random.whole(0, kWhite));
    material.emission = random.point(0, 1);
    colors[{at.x, at.y, at.z}].insert(material.color);
    mesh.use(material).add_quad(glm::dvec3(at) + glm::dvec3(0.1, 0.1, 0.2 + 0.3 * (index >> 12)),
                                {0.8, 0, 0}, {0, 0.8, 0});
  }
  const Voxels voxels = voxels_of(build(mesh, in_unit_voxels(16)));
  ASSERT_EQ(voxels.size(), 4096U);
  for (const auto& [key, values] : voxels) ASSERT_TRUE(colors[key].contains(values[CHANNEL_COLOR]));
}

TEST(Attributes, AFileTellsWhatWentIn) {
  const OctreeFile file(build(Mesh().add_box({glm::dvec3(0), glm::dvec3(1)}), at_resolution(4)));
  EXPECT_EQ(file.metadata(), Json({{"triangles", 12}, {"points", 0}}));
}

}  // namespace
}  // namespace octavo::test
