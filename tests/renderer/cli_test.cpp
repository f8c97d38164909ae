#include <stb_image.h>

#include <csignal>
#include <deque>
#include <thread>

#include "kernels/shared/attributes.h"
#include "octree/base/io/output_file.h"
#include "octree/base/text/json.h"
#include "tests/support/command.h"

namespace octavo::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

using Cli = CommandTest;

TEST_F(Cli, BuildsDescribesVerifiesAndExports) {
  const Outcome built =
      run(folder_, "octavo build cube.obj -o cube.octavo --resolution=4 --bounds -1,-1,-1,1,1,1");
  EXPECT_EQ(built.err, "") << "quiet in a pipe";
  const Json info = Json::parse(output_of("octavo info cube.octavo --json"));
  EXPECT_EQ(info["format_version"], 2);
  EXPECT_EQ(info["voxel_count"], 8);
  EXPECT_EQ(info["resolution"], Json({4, 4, 4}));
  EXPECT_EQ(info["origin"], Json({-1.0, -1.0, -1.0}));
  EXPECT_EQ(info["voxel_size"], 0.5);
  EXPECT_EQ(info["address_space_bytes"], PAGE_BYTES);
  EXPECT_EQ(info["file_bytes"], std::filesystem::file_size(folder_ / "cube.octavo"));
  EXPECT_THAT(output_of("octavo verify cube.octavo"), HasSubstr("sound"));

  output_of("octavo export cube.octavo -o cube.xyz");
  EXPECT_THAT(read_file(folder_ / "cube.xyz"),
              testing::StartsWith("0.25 0.25 0.25 255 51 0\n0.75 0.25 0.25 255 51 0\n"));
  output_of("octavo export cube.octavo -o cube.PLY");
  const std::string ply = read_file(folder_ / "cube.PLY");
  EXPECT_THAT(ply, HasSubstr("element vertex 8\n"));
  EXPECT_EQ(ply.size() - ply.find("end_header\n") - 11, 8U * (24 + 12 + 3));
}

TEST_F(Cli, RendersAMeshWithDepthAndStats) {
  const Outcome outcome = run(folder_,
                              "octavo render cube.obj -o a.png --resolution 32 --size 40x20 "
                              "--shading flat --eye -2,0.5,0.5 "
                              "--target 0,0.5,0.5 --aov depth --aov-format npy --stats s.json");
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  EXPECT_THAT(folder_.names(),
              ElementsAre("a.depth.npy", "a.png", "cube.mtl", "cube.obj", "s.json"));
  const Json stats = Json::parse(read_file(folder_ / "s.json"));
  EXPECT_EQ(outcome.err, "device: " + stats["device"].get<std::string>() + "\n");
  EXPECT_EQ(stats["rays"], 800);
  for (const char* key :
       {"chunks", "pool_bytes", "pages_loaded", "bytes_read", "kernel_seconds", "total_seconds"})
    EXPECT_GT(stats[key], 0) << key;

  int width = 0;
  int height = 0;
  const std::unique_ptr<u8, void (*)(void*)> pixels(
      stbi_load((folder_ / "a.png").c_str(), &width, &height, nullptr, 3), stbi_image_free);
  ASSERT_EQ(std::pair(width, height), std::pair(40, 20));
  constexpr size_t kCentre = 10 * 40 + 20;
  EXPECT_EQ(load_value(pixels.get() + 3 * kCentre), 0x0033FFU);

  const std::string npy = read_file(folder_ / "a.depth.npy");
  EXPECT_THAT(npy.substr(0, 128),
              HasSubstr("{'descr': '<f4', 'fortran_order': False, 'shape': (20, 40), }"));
  std::array<float, 800> depths{};
  ASSERT_EQ(npy.size(), 128 + sizeof depths);
  std::memcpy(depths.data(), &npy[128], sizeof depths);
  EXPECT_EQ(depths[0], 0);
  EXPECT_FLOAT_EQ(depths[kCentre + 3], 2);
}

TEST_F(Cli, BadInputIsOneMessageAndLeavesNoFile) {
  folder_.write("empty.obj", "");
  folder_.write("nan.obj", "v 0 0 0\nv 0 NaN 0\n");
  folder_.write("notes.doc", "hello");
  folder_.write("fake.octavo", "hello");
  expect_failure("octavo build gone.obj -o a.octavo", 1, "cannot open gone.obj: No such file");
  expect_failure("octavo build empty.obj -o a.octavo", 1, "empty.obj is empty");
  expect_failure("octavo render nan.obj -o a.png", 1, "nan.obj:2: \"NaN\"");
  expect_failure("octavo build notes.doc -o a.octavo", 1, "no format that Octavo reads");
  expect_failure("octavo render fake.octavo -o a.png", 1,
                 "fake.octavo is not an Octavo octree file");
  expect_failure("octavo build cube.obj -o gone/a.octavo", 1, "cannot write gone/a.octavo");
  expect_failure("octavo render cube.obj -o a.png --stats gone/s.json", 1,
                 "cannot write gone/s.json");
  expect_failure("octavo build cube.obj -o a.octavo --temp-dir gone", 1, "temporary files in gone");
  expect_failure("octavo build builtin:sponge -o a.octavo --resolution 1048576", 1, "would fit");
  expect_failure("octavo render cube.obj -o a.jpg --size 9000x9000 --memory 128M", 1,
                 "needs --memory");
}

TEST_F(Cli, NoOutputReplacesAnInput) {
  const std::string before = read_file(folder_ / "cube.obj") + read_file(folder_ / "cube.mtl");
  expect_failure("octavo build cube.obj -o ./cube.obj", 1, "would overwrite the input");
  expect_failure("octavo build cube.obj -o cube.mtl", 1, "would overwrite the input");
  expect_failure("octavo render cube.obj -o a.png --stats cube.obj", 1,
                 "would overwrite the input");
  EXPECT_EQ(read_file(folder_ / "cube.obj") + read_file(folder_ / "cube.mtl"), before);
  folder_.write("other.obj", "model");
  expect_failure("octavo build -o other.obj cube.obj", 1, "other.obj is not an octree file");
  expect_failure("octavo render --stats other.obj cube.obj -o a.png", 1, "would be lost");
  EXPECT_EQ(read_file(folder_ / "other.obj"), "model");
  for (int round = 0; round < 2; ++round) {
    output_of("octavo build cube.obj -o a.octree --resolution 4");
    output_of("octavo render a.octree -o a.png --size 4x4 --stats s.txt");
  }
  folder_.write_png("cube.png", 2, [](int, int) { return ~0U; });
  folder_.write("cube.mtl", "newmtl red\nmap_Kd cube.png\n");
  expect_failure("octavo render cube.obj -o cube.png", 1, "would overwrite the input");
}

TEST_F(Cli, WrongUsageExitsWithTwoAndNamesTheOption) {
  expect_failure("octavo", 2, "command is required");
  expect_failure("octavo build cube.obj", 2, "--output");
  for (const std::string option :
       {"--resolution 0", "--resolution 1048577", "--voxel-size -1", "--bounds 1,1,1,0,0,0",
        "--size 0x5", "--eye 1,2", "--fov 180", "--lod nan", "--shading shiny", "--device tpu",
        "--chunk-size 4K", "--device-memory lots", "--samples 1.5", "--colour"}) {
    expect_failure("octavo render cube.obj -o a.png " + option, 2, words_of(option)[0]);
  }
}

TEST_F(Cli, WhatWouldGiveAnotherPictureThanWasAskedForIsRefused) {
  folder_.write("keys.json", R"({"keyframes": [{"eye": [3, 2, 1], "target": [0, 0, 0]}, {}]})");
  expect_failure("octavo batch cube.obj -o b --cameras keys.json --eye 1,2,3", 2,
                 "--eye: the cameras");
  expect_failure("octavo batch cube.obj -o b --resolution 4 --orbit 4 --eye 0,9,0 --target 0,0,0",
                 1, "straight above");
  folder_.write("vast.obj", "v 0 0 0\nv 1e39 0 0\nv 0 1e39 0\nf 1 2 3\n");
  const Outcome outcome =
      run(folder_, "octavo render vast.obj -o a.png --resolution 4 --aov depth");
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("depths are floats"));
}

TEST_F(Cli, AMisspeltWordGetsASuggestion) {
  expect_failure("octavo rendr cube.obj", 2, "did you mean render?");
  expect_failure("octavo build cube.obj --ouptut a.octavo", 2, "did you mean --output?");
  expect_failure("octavo build cube.obj -o a.octavo --res=8", 2, "did you mean --resolution?");
  expect_failure("octavo render cube.obj -o a.png -samples 8", 2, "did you mean --samples?");
  expect_failure("octavo render cube.obj -o a.png --wireframe", 2,
                 "no option \"--wireframe\" (see");
}

TEST_F(Cli, EachCommandHasHelpWithAnExample) {
  EXPECT_EQ(output_of("octavo help render"), output_of("octavo render --help"));
  EXPECT_EQ(output_of("octavo --version"), "octavo " OCTAVO_VERSION "\n");
  for (const std::string command :
       {"build", "info", "verify", "export", "render", "batch", "devices"})
    EXPECT_THAT(output_of("octavo " + command + " --help"), HasSubstr(":\n  octavo " + command));
}

TEST_F(Cli, PathsMayHaveSpacesAndAnyLetters) {
  const std::string place = "Mes modèles/城 {1} 100%/";
  folder_.write(place + "würfel 1.obj", "mtllib färg a.mtl\nusemtl röd\n" + std::string(kCubeObj));
  folder_.write(place + "färg a.mtl", "newmtl röd\nmap_Kd мой узор.png\n");
  folder_.write_png(place + "мой узор.png", 2, [](int, int) { return 0xFF0033FFU; });
  const std::string file = place + "é \xFF.octavo";
  for (const std::vector<std::string>& words : std::vector<std::vector<std::string>>{
           {"octavo", "build", place + "würfel 1.obj", "-o", file, "--resolution=8", "--temp-dir",
            place},
           {"octavo", "verify", file},
           {"octavo", "export", file, "-o", place + "ü ö.xyz"},
           {"octavo", "render", file, "-o", place + "画 a.exr", "--size=8x8", "--aov=depth",
            "--stats", place + "ß s.json"},
           {"octavo", "batch", file, "-o", place + "vues été", "--size=8x8", "--orbit=1"}}) {
    const Outcome outcome = run(folder_, words);
    EXPECT_EQ(outcome.code, 0) << outcome.err;
  }
  EXPECT_THAT(read_file(folder_ / place / "ü ö.xyz"), testing::EndsWith(" 255 51 0\n"));
  for (const char* name :
       {"画 a.exr", "画 a.depth.npy", "ß s.json", "vues été/images/frame_00000.png"})
    EXPECT_TRUE(std::filesystem::exists(folder_ / place / name)) << name;
}

TEST_F(Cli, AnOutputThatAnotherJobIsWritingIsRefused) {
  output_of("octavo build cube.obj -o a.octavo --resolution 4");
  const std::string earlier = read_file(folder_ / "a.octavo");
  std::deque<OutputFile> others;
  for (const char* name : {"a.octavo", "a.depth.npy", "a.xyz"})
    others.emplace_back(folder_ / name).claim();
  expect_failure("octavo build cube.obj -o ./a.octavo", 1, "another job is writing ./a.octavo");
  expect_failure("octavo render a.octavo -o a.png --aov depth", 1, "is writing a.depth.npy");
  expect_failure("octavo export a.octavo -o a.xyz", 1, "another job is writing a.xyz");
  EXPECT_EQ(read_file(folder_ / "a.octavo"), earlier);
  output_of("octavo export a.octavo -o b.xyz");
  others.clear();
  output_of("octavo build cube.obj -o a.octavo --resolution 5");
}

TEST_F(Cli, MissingDriversSayWhatToInstall) {
  const TempFolder no_drivers;
  const std::string without =
      "env -u OCL_ICD_FILENAMES OCL_ICD_VENDORS=" + no_drivers.path().string();
  expect_failure(without + " octavo devices", 1, "no OpenCL platform was found: install");
  const std::string pocl = "env -u OCL_ICD_FILENAMES OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd";
  expect_failure(pocl + " POCL_DEVICES=none octavo render cube.obj -o a.png", 1,
                 "has no device for OpenCL C 1.2: install");
  expect_failure(pocl + " octavo render cube.obj -o a.png --device gpu", 1,
                 "no OpenCL device matches --device gpu");
  const Json devices = Json::parse(output_of(pocl + " POCL_MEMORY_LIMIT=1 octavo devices --json"));
  EXPECT_EQ(devices[0]["type"], "cpu");
  EXPECT_EQ(devices[0]["max_allocation_bytes"], 256 << 20);
}

TEST_F(Cli, AnInterruptedBuildLeavesTheEarlierFileAndNothingElse) {
  folder_.write("a.octavo", "earlier");
  for (const int signal_number : {SIGINT, SIGKILL}) {
    Process process(
        folder_,
        words_of("octavo build builtin:terrain -o a.octavo --resolution 8192 --threads 1"));
    std::this_thread::sleep_for(std::chrono::milliseconds(400));
    kill(process.id(), signal_number);
    EXPECT_EQ(process.wait().code, -signal_number);
    EXPECT_THAT(folder_.names(), ElementsAre("a.octavo", "cube.mtl", "cube.obj"));
  }
  // A file size limit fails a write as a full disk does.
  expect_failure("prlimit --fsize=100000 octavo build builtin:terrain -o a.octavo", 1,
                 "cannot write a.octavo");
  EXPECT_EQ(read_file(folder_ / "a.octavo"), "earlier");
}

TEST_F(Cli, RendersAreCleanUnderOclgrind) {
  if (run(folder_, {"sh", "-c", "command -v oclgrind"}).code != 0)
    GTEST_SKIP() << "Oclgrind is not installed";
  output_of("octavo build builtin:terrain -o t.octavo --resolution 900");
  const std::string render =
      " --log log.txt octavo render t.octavo -o a.png --size 20x12 --samples 2 --aov depth,normal "
      "--chunk-size 256K "
      "--stats s.json";
  // Paged kernels mark pages with unordered stores on purpose, so only the resident ones are
  // race-free.
  for (const auto& [command, mapping] :
       {std::pair("oclgrind --check-api --data-races" + render, "resident"),
        std::pair("oclgrind --check-api" + render + " --device-memory 2M", "paged")}) {
    output_of(command);
    EXPECT_EQ(read_file(folder_ / "log.txt"), "");
    const Json stats = Json::parse(read_file(folder_ / "s.json"));
    EXPECT_THAT(stats["device"].get<std::string>(), HasSubstr("Oclgrind"));
    EXPECT_EQ(stats["mapping"], mapping);
  }
}

TEST_F(Cli, DepthAloneCountsOneRayForEachPixel) {
  output_of(
      "octavo render cube.obj -o a.png --resolution 8 --size 10x10 --shading none --aov depth "
      "--samples 9 --stats s.json");
  EXPECT_EQ(Json::parse(read_file(folder_ / "s.json"))["rays"], 100);
}

}  // namespace
}  // namespace octavo::test
