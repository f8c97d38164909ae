#include "octree/base/text/json.h"
#include "tests/support/command.h"
#include "tests/support/pictures.h"

namespace octavo::test {
namespace {

using SceneFile = CommandTest;

TEST_F(SceneFile, MeansWhatTheOptionsMeanAndYieldsToThem) {
  folder_.write("scenes/a.JSON",
                "\xEF\xBB\xBF"
                R"({"inputs": ["..\\cube.obj"], "resolution": 8, // small
      "size": [30, 20], "Shading": "flat", "eye": [3, 2, 4], "ortho": 3, "background": "#102030",
      "camera_up": "1,0,0", "orbit": 2})");
  const std::string options =
      "--resolution 8 --shading flat --eye 3,2,4 --background 16,32,48 --camera-up 1,0,0 ";
  output_of("octavo render scenes/a.JSON -o a.png");
  output_of("octavo render cube.obj -o b.png " + options + "--size 30x20 --ortho 3");
  EXPECT_EQ(read_file(folder_ / "a.png"), read_file(folder_ / "b.png"));
  output_of("octavo render scenes/a.JSON -o a.png --size 9x9 --fov 20");
  output_of("octavo render cube.obj -o b.png " + options + "--size 9x9 --fov 20");
  EXPECT_EQ(read_file(folder_ / "a.png"), read_file(folder_ / "b.png"));

  EXPECT_THAT(output_of("octavo build scenes/a.JSON -o a.octavo"), testing::HasSubstr("8x8x8"));
  EXPECT_THAT(output_of("octavo batch scenes/a.JSON -o two"), testing::HasSubstr("2 frames drawn"));
  EXPECT_THAT(output_of("octavo batch scenes/a.JSON -o three --sphere 3"),
              testing::HasSubstr("3 frames drawn"));
}

TEST_F(SceneFile, FaultsNameTheFileAndTheKey) {
  for (const auto& [members, message] : std::vector<std::pair<std::string, std::string>>{
           {R"("colour": 1)", "a.json: there is no setting \"colour\""},
           {R"("sampels": 1)", "did you mean \"samples\"?"},
           {R"("samples": 0)", "a.json: samples: 0 is not from 1"},
           {R"("eye": [1, 2])", "a.json: eye: [1,2] is not 3 finite numbers"},
           {R"("seed": true)", "seed: true is not a number"},
           {R"("environment": 3)", "environment: 3 is not text"},
           {R"("shading": {"a": 1})", "shading: {\"a\":1} is not text"},
           {R"("temp_dir": "/")", "only be given on the command line"},
           {R"("Inputs": [{"path": "cube.obj", "rotat": 1}])",
            R"(inputs[0]: there is no key "rotat"; did you mean "rotate"?)"},
           {R"("Inputs": ["a", {"path": "b", "scale": 0}])", "inputs[1]: scale: it is 0"},
           {R"("Inputs": [{"translate": [1, 2, 3]}])", "inputs[0]: it has no \"path\""},
           {R"("fov": 9, "ortho": 1)", "excludes \"fov\""},
           {R"("stats": "cube.mtl")", "only be given on the command line"},
           {R"("fov": )", "a.json is not valid JSON: parse error at line 1"}}) {
    folder_.write("a.json", R"({"inputs": "cube.obj", )" + members + "}");
    expect_failure("octavo render a.json -o a.png", 1, message);
  }
  folder_.write("a.json", R"({"inputs": "cube.obj"})");
  expect_failure("octavo render a.json -o a.png --stats a.json", 1, "would be lost");
}

TEST_F(SceneFile, EveryExampleShowsSomething) {
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(OCTAVO_SOURCES "/scenes/examples")) {
    if (extension_of(entry.path()) != ".json") continue;
    std::vector<std::string> words =
        words_of("octavo render -o a.png --resolution 64 --size 16x9 --samples 2 --aov mask");
    words.push_back(entry.path());
    const Outcome outcome = run(folder_, words);
    ASSERT_EQ(outcome.code, 0) << outcome.err;
    EXPECT_EQ(Picture(folder_ / "a.mask.npy").at(8, 6)[0], 1) << entry.path();
    ++count;
  }
  EXPECT_GE(count, 3);
}

TEST_F(SceneFile, KeysThatHaveNoEffectAreCheckedToo) {
  folder_.write("a.json", R"({"inputs": ["cube.obj"], "orbit": "banana"})");
  for (const char* line :
       {"render a.json -o a.png", "build a.json -o a.octavo", "batch a.json -o out --orbit 2"})
    expect_failure(std::string("octavo ") + line, 1, "orbit: \"banana\" is not a number");
}

TEST_F(SceneFile, StatsGiveTheCameraThatWasUsed) {
  const std::string render =
      "octavo render cube.obj --resolution 8 --size 30x20 --shading flat --aov depth ";
  output_of(render + "-o a.png --azimuth 100 --elevation -20 --zoom 1.5 --stats stats.json");
  Json scene = read_json_object(folder_ / "stats.json")["camera"];
  EXPECT_GT(scene["eye"][0], 1);
  EXPECT_LT(scene["eye"][1], scene["target"][1]);
  scene["inputs"] = {"cube.obj"};
  folder_.write("a.json", scene.dump());
  output_of("octavo render a.json -o b.png --resolution 8 --size 30x20 --shading flat --aov depth");
  EXPECT_EQ(read_file(folder_ / "a.depth.npy"), read_file(folder_ / "b.depth.npy"));
  expect_failure(render + "-o c.png --view top --eye 1,2,3", 2, "excludes");
}

}  // namespace
}  // namespace octavo::test
