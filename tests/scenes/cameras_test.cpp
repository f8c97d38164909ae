#include "scenes/cameras/camera_file.h"
#include "scenes/cameras/rigs.h"
#include "tests/support/meshes.h"
#include "tests/support/samples.h"
#include "tests/support/temp_folder.h"

namespace octavo::test {
namespace {

using testing::HasSubstr;

std::vector<NamedCamera> read(const std::string& source) {
  const CameraList list = read_cameras(source, {}, {80, 60}).cameras;
  std::vector<NamedCamera> cameras;
  for (size_t index = 0; index < list.count; ++index)
    cameras.push_back({list.at(index), list.names.empty() ? "" : list.names[index]});
  return cameras;
}

// The widest that the box reaches in the image, where 1 is the edge.
double reach_of(const Box& box, const Camera& camera, glm::uvec2 size) {
  const auto [right, up, forward] = camera.basis();
  const Lens lens = camera.lens_for(size);
  double reach = 0;
  for (int corner = 0; corner < 8; ++corner) {
    const glm::dvec3 seen = box.corner(corner) - camera.eye;
    const glm::dvec2 at = glm::dvec2(glm::dot(seen, right), glm::dot(seen, up)) /
                          glm::dot(seen, forward) * lens.focal / lens.centre;
    reach = std::max({reach, std::abs(at.x), std::abs(at.y)});
  }
  return reach;
}

TEST(Rig, FramesTheWholeModelForEveryUpAxis) {
  const Box box{{10, 20, 30}, {50, 25, 130}};
  const OctreeFile file(build(Mesh().add_box(box), at_resolution(100)));
  for (u32 axis = 0; axis < 3; ++axis) {
    const Rig rig({}, file, axis, {50, 100});
    EXPECT_NEAR(reach_of(box, rig.single(), {50, 100}), 0.92, 0.01);
    EXPECT_GT(rig.single().basis().up[static_cast<int>(axis)], 0.8);
    for (const auto& cameras : {rig.orbit(12), rig.sphere(700)}) {
      glm::dvec3 mean(0);
      for (size_t index = 0; index < cameras.count; ++index) {
        const Camera camera = cameras.at(index);
        EXPECT_LT(reach_of(box, camera, {50, 100}), 0.95);
        EXPECT_NEAR(glm::distance(camera.eye, box.centre()),
                    glm::distance(cameras.at(0).eye, box.centre()), 1e-9);
        mean += camera.basis().forward / static_cast<double>(cameras.count);
      }
      mean[static_cast<int>(axis)] *= cameras.count == 12 ? 0 : 1;
      EXPECT_LT(glm::length(mean), 0.01);
    }
  }
}

TEST(Rig, AnOrbitStartsAtTheGivenEye) {
  const OctreeFile file(build(Mesh().add_box({glm::dvec3(-1), glm::dvec3(1)}), at_resolution(4)));
  CameraOptions options;
  options.eye = {0, 2, 5};
  const CameraList cameras = Rig(options, file, {}, {9, 9}).orbit(4);
  EXPECT_EQ(cameras.at(0).eye, options.eye);
  EXPECT_LT(glm::distance(cameras.at(1).eye, {5, 2, 0}), 1e-12);
}

TEST(Keyframes, ThePathPassesThroughThemWithoutAKink) {
  const auto path =
      read(R"({"frames": 401, "keyframes": [{"eye": [0, 0, 0], "target": [0, 0, -9], "fov": 20},
      {"eye": [1, 0, 0]}, {"time": 4, "eye": [1, 5, 0], "fov": 60}]})");
  ASSERT_EQ(path.size(), 401U);
  EXPECT_LT(glm::distance(path[100].camera.eye, {1, 0, 0}), 1e-12);
  EXPECT_LT(glm::distance(path[400].camera.eye, {1, 5, 0}), 1e-12);
  EXPECT_EQ(path[50].camera.fov_degrees, 20) << "no overshoot where nothing changes";
  EXPECT_DOUBLE_EQ(path[400].camera.fov_degrees, 60);
  for (size_t at = 1; at < 400; ++at)
    ASSERT_LT(
        glm::length(path[at + 1].camera.eye - 2.0 * path[at].camera.eye + path[at - 1].camera.eye),
        1e-3);
}

TEST(Keyframes, ALoopJoinsUpSmoothly) {
  const auto path =
      read(R"({"loop": true, "frames": 300, "keyframes": [{"eye": [0, 0, 0], "target": [0, 0, -9]},
      {"eye": [1, 0, 0]}, {"eye": [1, 1, 0]}]})");
  EXPECT_GT(glm::distance(path[299].camera.eye, path[0].camera.eye), 1e-3);
  EXPECT_LT(glm::length(path[1].camera.eye - 2.0 * path[0].camera.eye + path[299].camera.eye),
            1e-3);
}

TEST(Transforms, AFramesOwnIntrinsicsHideTheFiles) {
  const auto frames =
      read(R"({"fl_x": 100, "cx": 10, "cy": 20, "w": 40.0, "h": 30, "k1": 0.1, "frames": [
      {"transform_matrix": [[0, 0, 2, 7], [0, 2, 0, 8], [-2, 0, 0, 9], [0, 0, 0, 1]]},
      {"fl_y": 50, "w": 64, "k1": 0, "transform_matrix": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]]}]})");
  EXPECT_EQ(frames[0].camera.eye, glm::dvec3(7, 8, 9));
  EXPECT_EQ(frames[0].camera.basis().forward, glm::dvec3(-1, 0, 0));
  EXPECT_TRUE(frames[0].camera.lens == Lens({{40, 30}, {100, 100}, {10, 20}, {0.1, 0, 0}, {}}));
  EXPECT_TRUE(frames[1].camera.lens == Lens({{64, 30}, {100, 50}, {10, 20}, {}, {}}));
}

TEST(CameraFile, FaultsNameTheirPlace) {
  const std::string pose = R"("transform_matrix": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]])";
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {R"({"frames": []})", "has 0 cameras"},
           {R"({"frames": [{)" + pose + "}]}", "frame 0: it has neither \"fl_x\""},
           {R"({"fl_x": "9", "frames": [{)" + pose + "}]}", "\"fl_x\" must be a number"},
           {R"({"fl_x": 9, "camera_model": "OPENCV_FISHEYE", "frames": [{)" + pose + "}]}",
            "opencv_fisheye"},
           {R"({"fl_x": 9, "w": 1e9, "frames": [{)" + pose + "}]}", "1 to 16384"},
           {R"({"fl_x": 9, "frames": [{"transform_matrix": [[1,0,0,0], [0,1,0,0], [0,0,-1,0]]}]})",
            "mirrored"},
           {R"({"keyframes": [{"eye": [0,0,0], "target": [0,0,1]}, {"eey": 1}]})",
            "keyframe 1: \"eey\""},
           {R"({"keyframes": [{"eye": [0,0,0], "target": [0,0,1]}, {"time": 0}]})", "not after"},
           {R"({"keyframes": [{"eye": [0,0,0], "target": [0,0,1]}, {}], "frames": 1e9})",
            "1 to 1000000"},
           {"{\"a\":" + std::string(9999, '[') + std::string(9999, ']') + "}", "nested"}}) {
    EXPECT_THAT(error_of([source = text] { read(source); }), HasSubstr(message));
  }
}

TEST(Colmap, ReadsAModelHoweverItWasSaved) {
  const TempFolder folder;
  folder.write("Cameras.TXT", "\xEF\xBB\xBF# header\r\n7\tradial  64 48 50 30 20 0.1 0.2\r\n");
  const std::string first = "2 0 1 0 0 1 2 3 7 my photos/b.jpg";
  const std::string second = "1 1 0 0 0 0 0 0 7 a.jpg";
  std::string observations;
  while (observations.size() < 2'000'000) observations += "10.5 20.25 -1 ";
  const std::array texts = {first + "\n\n" + second + "\n\n", first + "\r" + second,
                            first + "\n" + observations + "\n\n" + second + "\n"};
  for (const std::string& text : texts) {
    folder.write("images.txt", text);
    const auto images = read(folder.path());
    ASSERT_EQ(images.size(), 2U);
    EXPECT_EQ(images[1].name, "my photos/b.jpg");
    EXPECT_EQ(images[1].camera.eye, glm::dvec3(-1, 2, 3));
    EXPECT_EQ(images[1].camera.basis().forward, glm::dvec3(0, 0, -1));
    EXPECT_EQ(images[1].camera.basis().up, glm::dvec3(0, 1, 0));
    EXPECT_TRUE(images[0].camera.lens == Lens({{64, 48}, {50, 50}, {30, 20}, {0.1, 0.2, 0}, {}}));
  }
  folder.write("images.txt", "\n1 1 0 0 0 0 0 0 8 a.jpg");
  EXPECT_THAT(error_of([&] { read(folder.path()); }),
              HasSubstr("images.txt:2: the model has no camera 8"));
  folder.write("Cameras.TXT", "8 FOV 64 48 50 50 30 20 0.1");
  EXPECT_THAT(error_of([&] { read(folder.path()); }),
              HasSubstr("Cameras.TXT:1: the camera model \"FOV\""));
}

TEST(Colmap, ABinaryModelIsReadAndOneThatIsCutShortIsRefused) {
  const TempFolder folder;
  folder.write("sparse/0/cameras.bin", packed(u64{1}, 7, 2, u64{64}, u64{48}, 50., 32., 24., 0.25));
  const std::string images = packed(u64{1}, 1, 0., 1., 0., 0., 1., 2., 3., 7) + "a b.jpg" +
                             packed('\0', u64{1}, 5., 6., u64{9});
  folder.write("sparse/0/images.bin", images);
  const auto cameras = read(folder.path());
  ASSERT_EQ(cameras.size(), 1U);
  EXPECT_EQ(cameras[0].name, "a b.jpg");
  EXPECT_EQ(cameras[0].camera.eye, glm::dvec3(-1, 2, 3));
  EXPECT_EQ(cameras[0].camera.lens, (Lens{{64, 48}, {50, 50}, {32, 24}, {0.25, 0, 0}, {}}));
  for (size_t size = 0; size < images.size(); ++size) {
    folder.write("sparse/0/images.bin", images.substr(0, size));
    EXPECT_THAT(error_of([&] { read(folder.path()); }), HasSubstr("images.bin")) << size;
  }
}

TEST(Transforms, CamerasGoBackToTheWorldThatNerfstudioWasGiven) {
  // Its Y is the original Z, its Z the original -Y, and its lengths are doubled.
  const Camera camera = read(R"({"camera_angle_x": 1, "applied_scale": 2,
      "applied_transform": [[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0]],
      "frames": [{"transform_matrix": [[1, 0, 0, 2], [0, 0, 1, 6], [0, -1, 0, -4]]}]})")[0]
                            .camera;
  EXPECT_EQ(camera.eye, glm::dvec3(1, 2, 3));
  EXPECT_EQ(camera.basis().forward, glm::dvec3(0, 0, -1));
  EXPECT_EQ(camera.basis().up, glm::dvec3(0, 1, 0));
}

}  // namespace
}  // namespace octavo::test
