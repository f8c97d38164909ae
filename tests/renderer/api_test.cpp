#include <octavo/octavo.h>

#include <algorithm>
#include <cmath>

#include "tests/support/command.h"
#include "tests/support/pictures.h"

namespace octavo::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Indices = std::vector<std::array<u32, 3>>;

class Api : public CommandTest {
 protected:
  [[nodiscard]] Path output() const { return folder_ / "a.octavo"; }
  Octree cube() {
    Builder builder(output(), {.resolution = 32});
    builder.add_file(folder_ / "cube.obj");
    return builder.finish();
  }
};

std::string message_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const std::runtime_error& failure) {
    return failure.what();
  }
  return "no error";
}

TEST_F(Api, GivesTheBytesOfTheCommandLine) {
  const Image image = Renderer(cube(), {.width = 40,
                                        .height = 30,
                                        .is_transparent = true,
                                        .has_depth = true,
                                        .has_normals = true})
                          .render();
  output_of("octavo build cube.obj -o b.octavo --resolution 32");
  EXPECT_EQ(read_file(output()), read_file(folder_ / "b.octavo"));
  output_of(
      "octavo render b.octavo -o b.png --size 40x30 --background transparent --aov depth,normal");
  EXPECT_EQ(std::vector<float>(image.rgba.begin(), image.rgba.end()),
            Picture(folder_ / "b.png").values);
  EXPECT_EQ(image.depth, Picture(folder_ / "b.depth.npy").values);
  EXPECT_EQ(image.normals, Picture(folder_ / "b.normal.npy").values);
  EXPECT_EQ(output_of("octavo --version"), "octavo " + std::string(version()) + "\n");
}

TEST_F(Api, MeshesPointsAndVoxelsGoIntoOneFile) {
  Builder builder(output(),
                  {.voxel_size = 1, .bounds = {{{{0, 0, 0}, {4, 1, 1}}}}, .up = Axis::kZ});
  for (const u8 x : {u8{0}, u8{1}}) {
    const Color color{x, 200, 0};
    const std::vector<Vertex> corners = {
        {{x + 0.2, 0.2, 0.5}, color}, {{x + 0.8, 0.2, 0.5}, color}, {{x + 0.2, 0.8, 0.5}, color}};
    builder.add_mesh(corners, Indices{{0, 1, 2}});
  }
  builder.add_points(std::vector<Vertex>{{{2.5, 0.5, 0.5}, Color{255, 0, 0}}});
  builder.add_voxels(std::vector<Voxel>{{{3, 0, 0}, {0, 0, 255}}});
  const Octree octree = builder.finish();
  octree.verify();
  EXPECT_EQ(octree.info().voxel_count, 4U);
  EXPECT_EQ(octree.info().up, Axis::kZ);
  const Image image = Renderer(octree, {.width = 4, .height = 1, .shading = Shading::kFlat})
                          .render({.eye = {{2, 0.5, 9}}, .up = {{0, 1, 0}}, .ortho_height = 1});
  const std::vector<float> expected = {0,   200, 0, 255, 1, 200, 0,   255,
                                       255, 0,   0, 255, 0, 0,   255, 255};
  EXPECT_THAT(std::vector<float>(image.rgba.begin(), image.rgba.end()),
              testing::Pointwise(testing::FloatNear(4), expected));
}

TEST_F(Api, VoxelsAloneKeepTheirCellsAndColours) {
  Builder builder(output());
  builder.add_voxels(std::vector<Voxel>{{{-3, 0, 7}, {1, 2, 3}}, {{4, 1, 7}, {250, 9, 77}}});
  EXPECT_THAT(builder.finish().info().resolution, ElementsAre(8, 2, 1));
  output_of("octavo export a.octavo -o a.xyz");
  EXPECT_EQ(read_file(folder_ / "a.xyz"), "-2.5 0.5 7.5 1 2 3\n4.5 1.5 7.5 250 9 77\n");
}

TEST_F(Api, ManyCamerasGiveWhatEachDoesAlone) {
  Renderer renderer(cube(), {.width = 40, .height = 30, .samples = 1, .expected_frames = 3});
  const std::vector<Camera> cameras = {
      {}, {.eye = {{3, 1, 2}}}, {.eye = {{-2, 2, 2}}, .fov_degrees = 20}};
  std::vector<Image> images(cameras.size());
  renderer.render(cameras, [&](size_t index, Image image) { images[index] = std::move(image); });
  EXPECT_NE(images[0].rgba, images[1].rgba);
  for (size_t index = 0; index < cameras.size(); ++index)
    EXPECT_EQ(images[index].rgba, renderer.render(cameras[index]).rgba);
}

TEST_F(Api, ABuilderThatFailedWritesNothing) {
  const std::vector<Vertex> vertices = {{{0, 0, 0}}, {{1, 0, 0}}, {{0, NAN, 0}}};
  for (const auto& [last, cause] :
       {std::pair(3U, "index 3 is out of range"), {2U, "2 is not finite"}}) {
    Builder builder(output());
    const Indices triangles = {{0, 1, last}};
    EXPECT_THAT(message_of([&] { builder.add_mesh(vertices, triangles); }), HasSubstr(cause));
    EXPECT_THAT(message_of([&] { builder.finish(); }), HasSubstr("cannot be used again"));
  }
  EXPECT_THAT(message_of([&] { Builder(output()).finish(); }), HasSubstr("no input"));
  EXPECT_THAT(message_of([&] { Builder(output(), {.threads = 0}); }), HasSubstr("threads: 0"));
  EXPECT_THAT(folder_.names(), ElementsAre("cube.mtl", "cube.obj"));
}

TEST_F(Api, BadSettingsAreNamedAndLeaveTheRendererUsable) {
  const Octree octree = cube();
  EXPECT_THAT(message_of([&] { Renderer(octree, {.width = 0}); }), HasSubstr("width: 0"));
  EXPECT_THAT(message_of([&] { Renderer(octree, {.lod_pixels = NAN}); }), HasSubstr("lod: nan"));
  EXPECT_THAT(message_of([&] { Renderer(octree, {.device = "tpu"}); }), HasSubstr("tpu"));
  Renderer renderer(octree, {.width = 8, .height = 8});
  const Image before = renderer.render();
  EXPECT_THAT(message_of([&] { renderer.render({.eye = {{NAN, 0, 0}}}); }), HasSubstr("finite"));
  EXPECT_THAT(message_of([&] { renderer.render({.fov_degrees = 0}); }), HasSubstr("fov: 0"));
  EXPECT_EQ(renderer.render().rgba, before.rgba);
}

TEST_F(Api, AListenerHearsWarningsAndCanCancel) {
  folder_.write("cube.mtl", "");
  std::string warning;
  const auto cancel = [](std::string_view phase, double) {
    if (phase == "voxelising") throw std::runtime_error("cancelled");
  };
  Builder builder(output(), {}, {[&](std::string_view message) { warning = message; }, cancel});
  builder.add_file(folder_ / "cube.obj");
  EXPECT_EQ(message_of([&] { builder.finish(); }), "cancelled");
  EXPECT_THAT(warning, HasSubstr("materials not found"));
  EXPECT_THAT(folder_.names(), ElementsAre("cube.mtl", "cube.obj"));
}

}  // namespace
}  // namespace octavo::test
