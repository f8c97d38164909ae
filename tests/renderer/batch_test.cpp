#include <csignal>
#include <glm/mat4x4.hpp>
#include <glm/matrix.hpp>
#include <thread>

#include "octree/base/text/json.h"
#include "tests/support/command.h"
#include "tests/support/pictures.h"

namespace octavo::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string kBatch = "octavo batch cube.obj --resolution 64 --shading flat ";
const std::string kSmall = kBatch + "--size 24x16 --orbit 7 --aov depth ";

class Batch : public CommandTest {
 protected:
  std::map<std::string, std::string> contents_of(const std::string& name) {
    std::map<std::string, std::string> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder_ / name)) {
      if (entry.is_regular_file())
        files[entry.path().lexically_relative(folder_ / name)] = read_file(entry.path());
    }
    return files;
  }
  Json json_in(const Path& path) { return Json::parse(read_file(folder_ / path)); }
  void expect_refusal(const std::string& line, const std::string& message) {
    const auto before = contents_of("out");
    const Outcome outcome = run(folder_, line);
    EXPECT_EQ(outcome.code, 1) << line;
    EXPECT_THAT(outcome.err, HasSubstr(message));
    auto after = contents_of("out");
    if (!before.contains(".octavo-lock")) after.erase(".octavo-lock");
    EXPECT_TRUE(after == before) << line;
  }
};

// A frame of a transforms.json, read as nerfstudio documents it.
struct View {
  View(const Path& folder, Json transforms, size_t index)
      : depth(folder / transforms["frames"][index]["depth_file_path"].get<std::string>()),
        keys(std::move(transforms)) {
    keys.update(Json(keys["frames"][index]));
    for (float& value : depth.values) value *= keys["depth_unit_scale_factor"].get<float>();
    for (size_t at = 0; at < 16; ++at)
      pose[static_cast<int>(at % 4)][static_cast<int>(at / 4)] =
          keys["transform_matrix"][at / 4][at % 4];
  }
  [[nodiscard]] double get(const char* key) const { return keys.value(key, 0.0); }

  [[nodiscard]] glm::dvec2 to_pixel(glm::dvec2 p) const {
    const double r2 = glm::dot(p, p);
    const glm::dvec2 bent = p * (1 + r2 * (get("k1") + r2 * (get("k2") + r2 * get("k3")))) +
                            2 * p.x * p.y * glm::dvec2(get("p1"), get("p2")) +
                            (r2 + 2.0 * p * p) * glm::dvec2(get("p2"), get("p1"));
    return bent * glm::dvec2(get("fl_x"), get("fl_y")) + glm::dvec2(get("cx"), get("cy"));
  }
  [[nodiscard]] glm::dvec3 point_at(int x, int y) const {
    glm::dvec2 p(0);
    for (int step = 0; step < 40; ++step)
      p += (glm::dvec2(x, y) + 0.5 - to_pixel(p)) / glm::dvec2(get("fl_x"), get("fl_y"));
    return pose * glm::dvec4(glm::dvec3(p.x, -p.y, -1) * double{depth.at(x, y)[0]}, 1);
  }

  Picture depth;
  Json keys;
  glm::dmat4 pose{};
};

// Each hit lies on the unit cube, and the other view sees it there or something in front of it.
void expect_reprojection(const View& from, const View& to) {
  int agreed = 0;
  for (int pixel = 0; pixel < from.depth.size.x * from.depth.size.y; pixel += 7) {
    const glm::ivec2 at(pixel % from.depth.size.x, pixel / from.depth.size.x);
    if (from.depth.at(at.x, at.y)[0] == 0) continue;
    const glm::dvec3 point = from.point_at(at.x, at.y);
    const glm::dvec3 off = glm::abs(point - 0.5);
    // A voxel at one of its corners holds three faces.
    const bool is_at_edge = off.x + off.y + off.z - std::min({off.x, off.y, off.z}) > 0.96;
    ASSERT_NEAR(std::max({off.x, off.y, off.z}), 0.5, is_at_edge ? 0.01 : 1e-4);
    const glm::dvec3 seen = glm::inverse(to.pose) * glm::dvec4(point, 1);
    const glm::ivec2 there =
        glm::clamp(glm::ivec2(to.to_pixel(glm::dvec2(seen.x, -seen.y) / -seen.z)), glm::ivec2(0),
                   to.depth.size - 1);
    agreed += std::abs(to.depth.at(there.x, there.y)[0] + seen.z) < 0.03 ? 1 : 0;
  }
  EXPECT_GT(agreed, 30);
}

TEST_F(Batch, DepthReprojectsBetweenViews) {
  output_of(kBatch + "-o out --sphere 30 --size 120x90 --aov depth");
  const Json transforms = json_in("out/transforms.json");
  ASSERT_EQ(transforms["frames"].size(), 30U);
  EXPECT_EQ(transforms["frames"][3]["file_path"], "images/frame_00003.png");
  for (size_t index = 0; index < 22; index += 3)
    expect_reprojection({folder_ / "out", transforms, index},
                        {folder_ / "out", transforms, index + 8});
}

TEST_F(Batch, ColmapsLensesAreHonouredAndWrittenBackAsColmapReadsThem) {
  folder_.write("model/sparse/0/cameras.txt",
                "1 OPENCV 120 80 150 130 50 45 -0.25 0.05 0.01 -0.02\n2 SIMPLE_RADIAL 70 100 120 "
                "35 50 0.3\n");
  folder_.write(
      "model/sparse/0/images.txt",
      "1 1 0 0 0 -0.5 -0.5 2.5 1 a.jpg\n\n2 0.98 0 0.199 0 -0.6 -0.4 3 2 b c.jpg\n1 2 -1\n");
  output_of(kBatch + "-o out --cameras model --aov depth --layout colmap");
  const Json transforms = json_in("out/transforms.json");
  const View second(folder_ / "out", transforms, 1);
  EXPECT_EQ(second.depth.size, glm::ivec2(70, 100));
  EXPECT_EQ(second.get("k1"), 0.3);
  expect_reprojection({folder_ / "out", transforms, 0}, second);
  expect_reprojection(second, {folder_ / "out", transforms, 0});

  std::filesystem::create_directory(folder_ / "rewritten");
  // Newer versions print it as a log.
  const Outcome analysis = run(folder_, "colmap model_analyzer --path out/sparse/0");
  EXPECT_THAT(analysis.out + analysis.err,
              testing::ContainsRegex(
                  "Cameras: 2\n.*Images: 2\n.*Registered images: 2\n.*Points: 2[0-9]{4}"));
  std::filesystem::create_directory(folder_ / "binary");
  for (const char* rest : {"rewritten --output_type TXT", "binary --output_type BIN"})
    output_of(std::string("colmap model_converter --input_path out/sparse/0 --output_path ") +
              rest);
  for (const std::string cameras : {"rewritten", "binary", "out/transforms.json"}) {
    output_of(kBatch + "-o again --overwrite --aov depth --cameras " += cameras);
    EXPECT_THAT(Picture(folder_ / "again/depth/b_c.npy").values,
                testing::Pointwise(testing::FloatNear(1e-4F), second.depth.values));
  }
  folder_.write("model/sparse/0/cameras.txt",
                "1 RADIAL 120 80 50 60 40 -1 0\n2 PINHOLE 9 9 9 9 4 4\n");
  expect_refusal(kBatch + "-o out --cameras model --overwrite",
                 "the camera of a: its distortion is so strong");
}

TEST_F(Batch, TheBlenderLayoutLeadsToTheSameViews) {
  output_of(kBatch + "-o out --size 24x16 --orbit 10 --layout blender --background transparent");
  EXPECT_EQ(json_in("out/transforms_test.json")["frames"].size(), 2U);
  EXPECT_EQ(json_in("out/transforms_train.json")["frames"][0]["file_path"], "./images/frame_00001");
  output_of(kBatch +
            "-o again --size 24x16 --cameras out/transforms_train.json --background transparent");
  EXPECT_EQ(read_file(folder_ / "again/images/frame_00009.png"),
            read_file(folder_ / "out/images/frame_00009.png"));
  expect_refusal(kBatch + "-o out --orbit 2 --layout blender --ortho 2", "no orthographic");
}

TEST_F(Batch, NamesFromACameraFileStayInTheFolder) {
  Json transforms = {{"camera_angle_x", 1}};
  for (const std::string& name :
       {std::string("../../up.png"), (folder_ / "absolute").string(), std::string("C:\\a\\UP.jpg"),
        std::string(".."), std::string("x/../../UP"), std::string("up"), std::string("\"*\n\0é", 6),
        std::string(300, 'a')}) {
    transforms["frames"].push_back(
        {{"file_path", name}, {"transform_matrix", {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 5}}}});
  }
  folder_.write("cameras.json", json_text(transforms));
  output_of(kBatch + "-o deep/out --size 8x8 --cameras cameras.json");
  EXPECT_THAT(folder_.names(), ElementsAre("cameras.json", "cube.mtl", "cube.obj", "deep"));
  EXPECT_EQ(contents_of("deep").size(), 8 + 3U);
  const Json written = json_in("deep/out/transforms.json");
  for (const Json& frame : written["frames"]) {
    const Path path = frame["file_path"].get<std::string>();
    EXPECT_EQ(path.parent_path(), "images");
    EXPECT_TRUE(std::filesystem::exists(folder_ / "deep/out" / path));
  }
}

TEST_F(Batch, ARerunDrawsOnlyWhatIsMissing) {
  output_of(kSmall + "-o out");
  const auto whole = contents_of("out");
  for (const char* name :
       {"out/images/frame_00002.png", "out/depth/frame_00005.npy", "out/transforms.json"})
    std::filesystem::remove(folder_ / name);
  EXPECT_THAT(output_of(kSmall + "-o out --device-memory 2M"),
              HasSubstr("2 frames drawn and 5 kept"));
  EXPECT_TRUE(contents_of("out") == whole);
  EXPECT_THAT(output_of(kSmall + "-o out --layout colmap"), HasSubstr("0 frames drawn and 7 kept"));
}

TEST_F(Batch, OldFramesNeverMixWithNewOnes) {
  output_of(kSmall + "-o out --layout colmap");
  folder_.write("out/images/notes.txt", "mine");
  expect_refusal(kSmall + "-o out --background white", "differs in: background.");
  expect_refusal(kSmall + "-o out --fov 30", "differs in: cameras");
  folder_.write("cube.mtl", "newmtl red\nKd 0 1 0\n");
  expect_refusal(kSmall + "-o out", "differs in: scene.");
  output_of(kBatch + "-o out --orbit 1 --size 8x8 --overwrite");
  EXPECT_THAT(contents_of("out"),
              ElementsAre(testing::Key(".octavo-lock"), testing::Key("images/frame_00000.png"),
                          testing::Key("images/notes.txt"), testing::Key("octavo-batch.json"),
                          testing::Key("transforms.json")));
  expect_refusal(kBatch + "-o out --cameras out --overwrite --seed 1", "would overwrite the input");
}

TEST_F(Batch, FilesThatNoBatchWroteAreNotReplaced) {
  folder_.write("out/images/frame_00003.png", "a photo");
  expect_refusal(kSmall + "-o out", "frame_00003.png is in the way");
  folder_.write("out/octavo-batch.json", R"({"layers": ["../*.obj"], "frames": ["cube"]})");
  expect_refusal(kSmall + "-o out --overwrite", "names a file outside");
  expect_failure(kBatch + "-o out", 2, "One of --orbit");
  expect_failure(kSmall + "-o cube.obj/out", 1, "not a folder");
}

TEST_F(Batch, AKilledRunLeavesWholeFilesAndKeepsOthersOutWhileItLives) {
  const std::string line = kBatch + "-o out --orbit 100000 --size 200x200 ";
  Process process(folder_, words_of(line));
  for (int wait = 0;
       wait < 12000 && !std::filesystem::exists(folder_ / "out/images/frame_00060.png"); ++wait)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  kill(process.id(), SIGSTOP);
  EXPECT_THAT(run(folder_, kSmall + "-o out --overwrite").err, HasSubstr("still drawing"));
  kill(process.id(), SIGKILL);
  EXPECT_EQ(process.wait().code, -SIGKILL);
  for (const auto& [name, bytes] : contents_of("out/images"))
    EXPECT_EQ(Picture(folder_ / "out/images" / name).size.y, 200);
}

TEST_F(Batch, ShardsTogetherGiveTheBytesOfOneRun) {
  output_of(kSmall + "-o whole");
  const auto whole = contents_of("whole");
  EXPECT_THAT(output_of(kSmall + "-o out --shard 1/3"), HasSubstr("2 frames drawn"));
  EXPECT_EQ(read_file(folder_ / "out/transforms.json"), whole.at("transforms.json"));
  output_of("env SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=3 " + kSmall + "-o out --shard auto");
  output_of(
      "env SLURM_ARRAY_TASK_ID=9 SLURM_ARRAY_TASK_COUNT=3 SLURM_ARRAY_TASK_MIN=5 "
      "SLURM_ARRAY_TASK_STEP=2 SLURM_PROCID=0 SLURM_NTASKS=4 " +
      kSmall + "-o out --shard auto");
  EXPECT_TRUE(contents_of("out") == whole);

  output_of(kBatch + "-o ranks --orbit 9 --size 8x8");
  const std::string printed = output_of("mpirun --allow-run-as-root --oversubscribe -n 3 " +
                                        kSmall + "-o ranks --shard auto --overwrite");
  EXPECT_THAT(printed, testing::AllOf(HasSubstr("3 frames drawn"), HasSubstr("2 frames drawn")));
  EXPECT_TRUE(contents_of("ranks") == whole);
  expect_failure(kSmall + "-o none --shard 3/3", 2, "the last of 3 is 2/3");
  expect_failure("env -i " + kSmall + "-o none --shard auto", 2, "none started this process");
}

TEST_F(Batch, TwoDevicesShareTheFramesAndSmallOnesShareLaunches) {
  const std::string pocl = "env -u OCL_ICD_FILENAMES OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd ";
  const std::string line =
      "octavo batch cube.obj --resolution 64 --orbit 300 --size 32x32 --samples 1 --stats s.json ";
  output_of(pocl + line + "-o one");
  EXPECT_LT(json_in("s.json")["launches"], 40);
  std::vector<std::string> words = words_of(pocl + line + "-o two --device all");
  words.insert(words.begin() + 4, "POCL_DEVICES=pthread pthread");
  const Outcome outcome = run(folder_, words);
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  EXPECT_THAT(json_in("s.json")["rays_by_device"], ElementsAre(testing::Gt(0), testing::Gt(0)));
  EXPECT_TRUE(contents_of("two") == contents_of("one"));
}

// Its parser opens a mask_path with Pillow, and multiplies every depth by 0.001.
TEST_F(Batch, NerfstudioFindsMasksAndDepthsInItsOwnUnit) {
  for (const std::string format : {"npy", "exr", "png", "png --depth-scale 100"}) {
    output_of(kBatch +
                  "-o out --overwrite --size 9x9 --orbit 1 --eye .5,.5,4 --target .5,.5,0 --aov "
                  "depth,mask --aov-format " += format);
    const Json frame = json_in("out/transforms.json")["frames"][0];
    const std::string depth = frame["depth_file_path"];
    EXPECT_FALSE(depth.ends_with(".exr"));
    EXPECT_NEAR(Picture(folder_ / "out" / depth).at(4, 4)[0] * 0.001, 3, 1e-3) << format;
    const std::string mask = frame["mask_path"];
    EXPECT_TRUE(mask.ends_with(".png"));
    EXPECT_THAT(Picture(folder_ / "out" / mask).at(4, 4), ElementsAre(255));
    EXPECT_EQ(std::filesystem::exists(folder_ / "out/nerfstudio/depth/frame_00000.npy"),
              format != "png");
  }
}

TEST_F(Batch, NoKindOfSpaceStaysInAName) {
  folder_.write(
      "cameras.json",
      R"({"camera_angle_x": 1, "frames": [{"file_path": "a b\u00a0c\u2003d\u2028e\u3000f\u0085\u00e9.png",
      "transform_matrix": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 4]]}]})");
  output_of(kBatch + "-o out --size 8x8 --cameras cameras.json --layout colmap");
  EXPECT_THAT(read_file(folder_ / "out/sparse/0/images.txt"),
              HasSubstr(" a_b_c_d_e_f_\u00e9.png\n"));
}

TEST_F(Batch, ARerunRedrawsEmptyFramesAndRemovesUnfinishedOnes) {
  output_of(kSmall + "-o out");
  const auto whole = contents_of("out");
  folder_.write("out/depth/frame_00002.npy", "");
  folder_.write("out/images/.octavo-0123456789abcdef", "half");
  EXPECT_THAT(output_of(kSmall + "-o out"), HasSubstr("1 frames drawn"));
  EXPECT_TRUE(contents_of("out") == whole);
}

TEST_F(Batch, StatsReplaceOnlyEarlierStats) {
  expect_failure(
      "octavo render cube.obj -o a.png --stats " + folder_.write("mine.json", "{}").string(), 1,
      "would be lost");
  EXPECT_THAT(run(folder_, kSmall + "-o out --stats out/transforms.json").err,
              HasSubstr("two outputs"));
  for (int round = 0; round < 2; ++round) output_of(kSmall + "-o out --stats out/stats.json");
  expect_refusal(kSmall + "-o out --stats out/transforms.json", "would be lost");
}

TEST_F(Batch, TheCapThatARefusalNamesIsEnoughForTheBuildTheFramesAndTheSky) {
  folder_.write("sky.pgm", "P5 4096 2048 255 " + std::string(size_t{4096} * 2048, 'x'));
  for (const std::string command :
       {"batch cube.obj -o out --orbit 1 --size 1500x1500 --shading flat",
        "render cube.obj -o a.png --size 8x8 --environment sky.pgm",
        "batch cube.obj -o sky --orbit 2 --size 8x8 --environment sky.pgm"}) {
    const std::string line = "octavo " + command + " --resolution 8 --memory ";
    const std::string message = run(folder_, line + "20M").err;
    ASSERT_THAT(message, testing::ContainsRegex("--memory [0-9]+M or more"));
    output_of(line + words_of(message.substr(message.rfind("--memory")))[1]);
  }
}

}  // namespace
}  // namespace octavo::test
