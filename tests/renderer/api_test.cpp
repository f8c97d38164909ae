#include <octavo/octavo.h>
#include <sys/resource.h>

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
  EXPECT_THAT(message_of([&] { Renderer(octree, {.width = 0}); }), HasSubstr("size: 0"));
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

std::vector<float> floats_of(const std::vector<u8>& bytes) { return {bytes.begin(), bytes.end()}; }

TEST_F(Api, ASceneFileGivesWhatItDoesOnTheCommandLine) {
  folder_.write("a.json", R"({"inputs": ["cube.obj", {"path": "cube.obj", "translate": [2, 0, 0],
    "rotate": [0, 30, 0]}], "resolution": 24, "size": "40x30", "sky": "#C0D0FF", "view": "iso",
    "zoom": 1.2, "aov": ["mask", "albedo"], "aov-format": "png", "orbit": 2, "background": "transparent"})");
  output_of("octavo render a.json -o a.png");
  output_of("octavo render a.json -o a.exr");
  const SceneDescription scene = SceneDescription::load(folder_ / "a.json");
  EXPECT_THAT(render_scene(scene, folder_ / "b.png"), HasSubstr("\"eye\""));
  Renderer renderer(build_scene(scene, output()), {.settings = scene.settings});
  renderer.save(folder_ / "c.png");
  for (const std::string name : {"b", "c"}) {
    EXPECT_EQ(read_file(folder_ / (name + ".png")), read_file(folder_ / "a.png"));
    EXPECT_EQ(read_file(folder_ / (name + ".mask.png")), read_file(folder_ / "a.mask.png"));
  }
  const Image image = renderer.render();
  EXPECT_EQ(floats_of(image.mask), Picture(folder_ / "a.mask.png").values);
  EXPECT_EQ(floats_of(image.albedo), Picture(folder_ / "a.albedo.png").values);
  EXPECT_EQ(renderer.render(image.camera).rgba, image.rgba);
  renderer.set_options({.is_linear = true, .settings = scene.settings});
  EXPECT_EQ(renderer.render().linear, Picture(folder_ / "a.exr").values);

  EXPECT_THAT(batch_scene(scene, folder_ / "views"), HasSubstr("\"frames_drawn\": 2"));
  EXPECT_THAT(output_of("octavo batch a.json -o views"), HasSubstr("0 frames drawn and 2 kept"));
  const std::vector<Camera> cameras = load_cameras(folder_ / "views/transforms.json");
  renderer.set_options({.width = 5, .settings = scene.settings});
  EXPECT_EQ(floats_of(renderer.render(cameras.at(1)).mask),
            Picture(folder_ / "views/mask/frame_00001.png").values);
}

TEST_F(Api, StridedArraysGiveWhatVerticesDo) {
  struct Record {
    u8 color[3];        // NOLINT(modernize-avoid-c-arrays): as callers have them
    float position[3];  // NOLINT(modernize-avoid-c-arrays)
  };
  const std::vector<Record> records = {
      {{255, 0, 0}, {0, 0, 0}}, {{0, 9, 0}, {4, 0, 1}}, {{0, 0, 200}, {0, 3, 2}}};
  const VertexArrays arrays{{records[0].position, 3, sizeof(Record)},
                            {records[0].color, 3, sizeof(Record)}};
  const std::vector<Vertex> vertices = {
      {{0, 0, 0}, Color{255, 0, 0}}, {{4, 0, 1}, Color{0, 9, 0}}, {{0, 3, 2}, Color{0, 0, 200}}};
  const auto file_from = [&](const std::function<void(Builder&)>& add) {
    Builder builder(output(), {.settings = {{"voxel-size", 1}}});
    add(builder);
    builder.finish();
    return read_file(output());
  };
  const std::array<std::int64_t, 3> backwards = {2, 1, 0};
  EXPECT_EQ(file_from([&](Builder& to) {
              to.add_mesh_arrays(arrays, {&backwards[2], 1, 0, -8});
            }),
            file_from([&](Builder& to) {
              to.add_mesh(vertices, Indices{{0, 1, 2}});
            }));
  EXPECT_EQ(file_from([&](Builder& to) { to.add_point_arrays(arrays); }),
            file_from([&](Builder& to) { to.add_points(vertices); }));
  const std::array<double, 3> violet = {0.2, 0, 1};
  EXPECT_EQ(file_from([&](Builder& to) {
              to.add_voxel_arrays({backwards.data(), 1}, {violet.data(), 1});
            }),
            file_from([&](Builder& to) {
              to.add_voxels(std::vector<Voxel>{{{2, 1, 0}, {51, 0, 255}}});
            }));
  EXPECT_THAT(message_of([&] {
                Builder(output()).add_point_arrays({arrays.positions, {violet.data(), 1}});
              }),
              HasSubstr("1 colors for 3 positions"));
}

TEST_F(Api, PicksAndRaysAgreeWithDepthThroughALens) {
  Renderer renderer(cube(), {.shading = Shading::kFlat, .has_depth = true});
  const Camera camera{.eye = {{0.5, 0.5, 3}},
                      .target = {{0.4, 0.5, 0}},
                      .lens = {{40, 30, {50, 52}, {18, 16}, {0.2, 0, 0}}}};
  const Image image = renderer.render(camera);
  ASSERT_EQ(image.depth.size(), 40U * 30);
  for (u32 x = 0; x < 40; ++x)
    EXPECT_EQ(renderer.pick(camera, x + 0.5, 7.5).has_value(), image.depth[7 * 40 + x] > 0) << x;

  const Vector origin = {0.3, 0.6, 5};
  const std::array<float, 6> directions = {0, 0, -2, 0, 0, 1};
  const auto hits = renderer.cast({origin.data(), 2, 0}, {directions.data(), 2});
  const RayHit hit = hits.at(0).value_or(RayHit{});
  EXPECT_NEAR(hit.distance, 4, 0.04);
  EXPECT_NEAR(hit.position[2], 1, 0.04);
  EXPECT_THAT(hit.voxel, ElementsAre(9, 19, 31));
  EXPECT_THAT(hit.face, ElementsAre(0, 0, 1));
  EXPECT_FALSE(hits.at(1));
}

TEST_F(Api, RefiningEndsInTheImageOfAllSamplesAndStartsAnewWithAnotherOctree) {
  const Octree octree = cube();
  Renderer renderer(octree, {.width = 30, .height = 20, .samples = 16});
  for (int pass = 0; pass < 3; ++pass) renderer.refine({}, 4);
  const Image whole = renderer.render();
  EXPECT_EQ(renderer.refine({}, 4).rgba, whole.rgba);
  renderer.open(octree);
  EXPECT_EQ(renderer.refine({}, 4).samples, 4U);
}

TEST_F(Api, TheTypeOfAnErrorTellsWhoseItIs) {
  EXPECT_THROW(Octree(folder_ / "absent.octavo"), InputError);
  EXPECT_THROW(Octree(folder_ / "cube.obj"), InputError);
  const Octree octree = cube();
  EXPECT_THROW(Renderer(octree, {.settings = {{"sampels", 2}}}), InputError);
  Renderer renderer(octree, {.settings = {{"size", {8, 6}}}});
  const std::stop_source stop;
  stop.request_stop();
  EXPECT_THROW(renderer.render({}, stop.get_token()), Cancelled);
  EXPECT_THROW(build_scene({{{folder_ / "cube.obj"}}}, output(), {.stop = stop.get_token()}),
               Cancelled);
  EXPECT_EQ(renderer.render().width, 8U);

  rlimit usual{};
  getrlimit(RLIMIT_NOFILE, &usual);
  const rlimit no_files{0, usual.rlim_max};
  setrlimit(RLIMIT_NOFILE, &no_files);
  EXPECT_THROW(Octree{output()}, MachineError);
  setrlimit(RLIMIT_NOFILE, &usual);
}

}  // namespace
}  // namespace octavo::test
