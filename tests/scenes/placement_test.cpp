#include <set>
#include <sstream>

#include "scenes/cameras/rigs.h"
#include "tests/scenes/formats_fixture.h"

namespace octavo::test {
namespace {

using testing::HasSubstr;

// Lines of OBJ vertices, on the unit sphere about `centre`.
std::string ball(int count = 20000, const glm::dvec3& centre = glm::dvec3(0)) {
  std::string lines;
  for (int index = 0; index < count; ++index) {
    const double y = 1 - (2 * index + 1.0) / count;
    const double radius = std::sqrt(1 - y * y);
    const glm::dvec3 at = centre + glm::dvec3(radius * std::cos(index * 2.39996323), y,
                                              radius * std::sin(index * 2.39996323));
    lines += fmt::format("v {} {} {}\n", at.x, at.y, at.z);
  }
  return lines;
}

// A strip of small triangles, one unit long.
std::string ribbon() {
  std::string lines;
  for (int index = 0; index <= 200; ++index)
    lines += fmt::format("v {} {} 0\n{}", index / 200.0, index % 2 / 20.0,
                         index >= 2 ? "f -1 -2 -3\n" : "");
  return lines;
}

class Placing : public Formats {
 protected:
  OctreeFile build_obj(const std::string& text, const BuildOptions& options = {}) {
    warnings_.messages.clear();
    return OctreeFile(built(request_for(folder_.write("a.obj", text), options)));
  }

  // The voxels and the camera are those of `clean`, and the suggested box holds just that.
  void expect_placed_like(const std::string& clean, const std::string& strays) {
    const OctreeFile alone = build_obj(clean);
    ASSERT_THAT(warnings_.messages, testing::IsEmpty());
    const OctreeFile file = build_obj(clean + strays);
    EXPECT_NEAR(file.header().voxel_size / alone.header().voxel_size, 1, 0.1);
    const Box box = alone.header().grid().box();
    const double size = largest(box.extent());
    const auto eye_of = [](const OctreeFile& one) {
      return Rig({}, one, {}, {64, 48}).single().eye;
    };
    EXPECT_LT(glm::distance(eye_of(file), eye_of(alone)), 0.15 * size);
    EXPECT_GT(largest(file.header().grid().box().extent()), 10 * size) << "nothing is dropped";
    EXPECT_GT(voxels_of(file).size(), voxels_of(alone).size() * 8 / 10);

    ASSERT_THAT(warnings_.messages, testing::ElementsAre(HasSubstr("--bounds ")));
    std::istringstream words(
        warnings_.messages[0].substr(warnings_.messages[0].find("--bounds ") + 8));
    Box suggested;
    for (int index = 0; index < 6; ++index)
      words.ignore() >> (index < 3 ? suggested.low : suggested.high)[index % 3];
    EXPECT_TRUE(suggested.contains(box.low) &&
                suggested.contains(box.high - alone.header().voxel_size));
    EXPECT_LT(largest(suggested.extent()), 1.2 * size);
  }
};

TEST_F(Placing, TheBulkOfACloudDecides) {
  expect_placed_like(ball(), "v 3000 0 0\n");
  Random random(1);
  std::string floaters;
  std::string heap;
  for (int index = 0; index < 1000; ++index) {
    const glm::dvec3 at = random.point(-80, 80);
    floaters += fmt::format("v {} {} {}\n", at.x, at.y, at.z);
  }
  expect_placed_like(ball(), floaters);
  for (int index = 0; index < 60000; ++index) heap += "v 0 0 0\n";
  expect_placed_like(ball(20000, glm::dvec3(500)), heap);
}

TEST_F(Placing, TheBulkOfAMeshDecides) {
  expect_placed_like(ribbon(), "v 500 0 0\nv 500 .1 0\nv 500 0 .1\nf -1 -2 -3\n");
  expect_placed_like(ribbon(), "v 0 40 0\nf 1 3 -1\n");
}

TEST_F(Placing, WhatIsLargeOrConnectedIsNoStray) {
  std::string mast;
  for (int step = 0; step < 400; ++step) mast += fmt::format("v 0 {} 0\n", 1 + step * 0.1);
  for (const std::string& model : {ribbon() + "v -50 -1 -50\nv 50 -1 -50\nv 0 -1 50\nf -1 -2 -3\n",
                                   ball() + mast, ball() + ball(12000, glm::dvec3(100))}) {
    const Header header = build_obj(model).header();
    EXPECT_EQ(header.bulk().extent(), header.grid().box().extent());
    EXPECT_THAT(warnings_.messages, testing::IsEmpty());
  }
}

TEST_F(Placing, FloatersDoNotStretchTheColoursOfHeights) {
  std::string floaters;
  for (int index = 0; index < 1000; ++index) floaters += fmt::format("v 0 {} 0\n", 20 + index);
  std::set<u32> colors;
  for (const auto& [key, values] : voxels_of(build_obj(ball() + floaters)))
    colors.insert(values[CHANNEL_COLOR]);
  EXPECT_GT(colors.size(), 100U);
}

TEST_F(Placing, NothingOutsideTheBoundsGetsIn) {
  BuildOptions options = in_unit_voxels(8);
  options.bounds = Box{{0, 0, 0}, {8, 1.1, 8}};
  EXPECT_EQ(read("a.xyz", "1 .5 1\n2 1.1 1\n3 1.5 1\n", options).size(), 2U);
  // A ramp that leaves the bounds at x = 2.3, and a roof above them.
  const Colors ramp =
      read("a.obj",
           "v 0 0 1.2\nv 0 0 1.8\nv 8 3.8 1.5\nf 1 2 3\nv 0 1.5 4\nv 8 1.5 4\nv 0 1.5 8\nf 4 5 6\n",
           options);
  EXPECT_THAT(
      ramp, testing::ElementsAre(testing::Key(VoxelKey{0, 0, 1}), testing::Key(VoxelKey{1, 0, 1}),
                                 testing::Key(VoxelKey{2, 0, 1}), testing::Key(VoxelKey{2, 1, 1})));
}

TEST_F(Placing, AThinSliceHasTheVoxelsOfTheWhole) {
  BuildOptions slice;
  slice.bounds = Box{{-1, 0, -1}, {1, 0.005, 1}};
  EXPECT_NEAR(build_obj(ball(), slice).header().voxel_size / build_obj(ball()).header().voxel_size,
              1, 0.1);
}

TEST_F(Placing, MapCoordinatesOrTheLargestInputTellWhatIsUp) {
  EXPECT_EQ(build_obj(ball(100)).header().up_axis, 1U);
  EXPECT_EQ(build_obj(ball(100, {5e5, 54e5, 300})).header().up_axis, 2U);
  EXPECT_EQ(build_obj(ball(100, {5e5, 300, -54e5})).header().up_axis, 1U);
  BuildRequest request = request_for(folder_.write("tree.obj", ribbon()), at_resolution(8));
  request.inputs.emplace_back(folder_.write("site.xyz", "0 0 0\n9 0 0\n0 9 1\n9 9 1\n"));
  for (int order = 0; order < 2; ++order) {
    EXPECT_EQ(OctreeFile(built(request)).header().up_axis, 2U);
    std::swap(request.inputs[0], request.inputs[1]);
  }
}

}  // namespace
}  // namespace octavo::test
