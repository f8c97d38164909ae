#include <fmt/core.h>

#include "octree/base/color.h"
#include "scenes/settings/scene_file.h"
#include "tests/support/meshes.h"
#include "tests/support/temp_folder.h"

namespace octavo::test {
namespace {

using testing::HasSubstr;

class PlacedInputs : public testing::Test {
 protected:
  void SetUp() override {
    folder_.write("wedge.obj",
                  "v 0 0 0\nv 1 0 0\nv 0 2 0\nv 0 0 3\nvn 1 0 0\nf 1//1 2//1 3//1\nf 1 2 4\n");
    folder_.write("ground.obj", "v -9 -9 0\nv 9 -9 0\nv 0 9 0\nf 1 2 3\n");
    folder_.write("site.xyz", "500000 4000000 10\n500009 4000000 10\n500000 4000009 12\n");
    // A tower of four voxels, with Z up.
    const std::vector<u32> words = {
        0x20584F56, 150,        0x4E49414D, 0, 56, 0x455A4953, 12,         0,          2,         2,
        4,          0x495A5958, 20,         0, 4,  0x01000000, 0x01010000, 0x01020000, 0x01030000};
    const std::span<const u8> bytes = bytes_of(std::span(words));
    folder_.write("tower.vox", std::string(bytes.begin(), bytes.end()));
  }

  Scene scene_of(const std::string& inputs, const std::string& more = "") {
    return read_scene_file(
               folder_.write("a.json", fmt::format(R"({{"inputs": [{}] {}}})", inputs, more)))
        .scene();
  }
  SourceSet open(const std::string& inputs, const std::string& more = "") {
    return open_inputs(scene_of(inputs, more).build, workspace_);
  }
  Header built(const std::string& inputs, const std::string& more = "") {
    return build_file(scene_of(inputs, more).build, folder_ / "a.octavo", silent_);
  }

  static Box box_of(const Source& source) {
    std::vector<Triangle> triangles;
    std::vector<Point> points;
    if (source.block_count() > 0) source.read_block(0, triangles);
    if (source.point_block_count() > 0) source.read_points(0, points);
    Box box;
    for (const Triangle& triangle : triangles) box.add(triangle.bounds());
    for (const Point& point : points) box.add(Box{point.position, point.position});
    return box;
  }
  static int long_axis(const SourceSet& set, size_t index) {
    return largest_axis(box_of(*set.sources()[index]).extent());
  }

  TempFolder folder_;
  Reporter silent_;
  Workspace workspace_{MemoryPlan({}, {}), folder_ / "", silent_};
};

TEST_F(PlacedInputs, AreTurnedUpScaledRotatedAndThenMoved) {
  const SourceSet set = open(
      R"({"path": "wedge.obj", "up": "z", "scale": [1, 2, 1], "rotate": [0, 90, 0], "translate": [10, 0, 0]})",
      R"(, "up": "y")");
  const Box box = box_of(*set.sources()[0]);
  EXPECT_EQ(box.low, glm::dvec3(8, 0, -1));
  EXPECT_EQ(box.high, glm::dvec3(10, 6, 0));
  std::vector<Triangle> triangles;
  set.read_block(0, triangles);
  EXPECT_EQ(triangles[0].normals[0], pack_normal(Float4{0, 0, -1, 0}));
}

TEST_F(PlacedInputs, AModelThatKnowsItsUpAxisStandsUprightBesideAnyOther) {
  EXPECT_EQ(long_axis(open(R"("tower.vox")"), 0), 2);
  EXPECT_EQ(long_axis(open(R"("tower.vox")", R"(, "up": "x")"), 0), 2);
  EXPECT_EQ(long_axis(open(R"("tower.vox", "wedge.obj")"), 0), 1);
  EXPECT_EQ(built(R"("tower.vox", "wedge.obj")").up_axis, 1U);
  for (const std::string other : {"ground.obj", "site.xyz"}) {
    const SourceSet set = open(R"("tower.vox", ")" + other + "\"");
    EXPECT_EQ(long_axis(set, 0), 2);
    EXPECT_EQ(set.sources()[1]->up_axis(), 2U);
  }
}

TEST_F(PlacedInputs, VoxelModelsStayVoxelsWhereTheyCan) {
  const Header pair =
      built(R"("tower.vox", {"path": "tower.vox", "translate": [5, 0, 0], "rotate": [90, 0, 0]})");
  EXPECT_EQ(pair.voxel_count, 8U);
  EXPECT_EQ(built(R"({"path": "tower.vox", "scale": 0.25})").voxel_size, 0.25);
  EXPECT_FALSE(open(R"({"path": "tower.vox", "rotate": [0, 0, 30]})").voxel_size());
  EXPECT_FALSE(
      open(R"("tower.vox", {"path": "tower.vox", "translate": [0.5, 0, 0]})").voxel_size());
}

TEST_F(PlacedInputs, ABuiltInSceneMovesAndScales) {
  const std::string coarse = R"(, "resolution": 27)";
  const Header plain = built(R"("builtin:sponge")", coarse);
  const Header moved =
      built(R"({"path": "builtin:sponge", "scale": 4, "translate": [8, 0, 0]})", coarse);
  EXPECT_EQ(moved.voxel_count, plain.voxel_count);
  EXPECT_DOUBLE_EQ(moved.voxel_size, 4 * plain.voxel_size);
  EXPECT_THAT(error_of([&] { open(R"({"path": "builtin:sponge", "rotate": [0, 9, 0]})"); }),
              HasSubstr("builtin:sponge: a built-in scene can be moved"));
}

TEST_F(PlacedInputs, NamedViewsFollowTheUpAxis) {
  const auto view = [&](const std::string& input, const std::string& settings) {
    built(input, R"(, "resolution": 16)");
    return scene_of(input, settings).rig(OctreeFile(folder_ / "a.octavo")).single();
  };
  const auto expect_axes = [](const Camera& camera, const glm::dvec3& forward,
                              const glm::dvec3& up) {
    EXPECT_LT(glm::distance(camera.basis().forward, forward), 1e-9);
    EXPECT_LT(glm::distance(camera.basis().up, up), 1e-9);
  };
  expect_axes(view(R"("wedge.obj")", R"(, "view": "front")"), {0, 0, -1}, {0, 1, 0});
  expect_axes(view(R"("wedge.obj")", R"(, "view": "left")"), {1, 0, 0}, {0, 1, 0});
  expect_axes(view(R"("tower.vox")", R"(, "view": "front")"), {0, 1, 0}, {0, 0, 1});
  expect_axes(view(R"("site.xyz")", R"(, "view": "top")"), {0, 0, -1}, {0, 1, 0});
  expect_axes(view(R"("site.xyz")", R"(, "view": "top", "azimuth": 90)"), {0, 0, -1}, {-1, 0, 0});
  EXPECT_LT(view(R"("ground.obj")", R"(, "up": "z")").basis().forward.z, -0.65);

  const Camera plain = view(R"("wedge.obj")", "");
  const Camera zoomed = view(R"("wedge.obj")", R"(, "zoom": 3)");
  EXPECT_EQ(zoomed.eye, plain.eye);
  EXPECT_NEAR(zoomed.lens_for({9, 9}).focal.x / plain.lens_for({9, 9}).focal.x, 3, 1e-9);
}

}  // namespace
}  // namespace octavo::test
