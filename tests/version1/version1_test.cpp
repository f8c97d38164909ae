// Every release opens the files in this folder, and draws them as the pictures beside them show.
// Never build them again: a later format gets a folder of its own.
#include <fmt/core.h>

#include "tests/support/command.h"
#include "tests/support/meshes.h"
#include "tests/support/pictures.h"

namespace octavo::test {
namespace {

const Path kFolder = OCTAVO_SOURCES "/tests/version1";

struct Frozen {
  std::string name;
  u32 channels;
  std::array<u32, 3> resolution;
  std::array<double, 3> origin;
  u32 up_axis;
  u64 voxel_count;
  u64 digest;
};

u64 digest_of(const Voxels& voxels) {
  u64 digest = 0;
  for (const auto& [place, values] : voxels) {
    for (size_t part = 0; part < 3; ++part)
      digest = (digest ^ (u64{values[part]} << 32 | static_cast<u32>(place[part]))) * 0x100000001B3;
  }
  return digest;
}

// Between them they have each count of channels, both kinds of detail, several pages on one level,
// and the deepest tree.
const std::vector<Frozen> kFiles = {
    {"bare", 0, {100, 49, 100}, {-9.808, -0.5, -9.808}, 1, 37029, 0x320777D17F4BCCE2},
    {"colors", 1, {27, 27, 27}, {0, 0, 0}, 2, 7280, 0xDDFC649B24A5DBF8},
    {"normals", 2, {256, 57, 256}, {0, 0, 0}, 1, 97099, 0xDA53143CC2115D0A},
    {"emission", 3, {59, 35, 70}, {-1.2, 0, -0.7}, 1, 18150, 0x014B1ADE838173A7},
    {"deep", 2, {1048576, 1048576, 1048576}, {500000, 4000000, 0}, 2, 1600, 0x2C397ADE9359CD34}};

TEST(Version1, EachFileHasItsVoxels) {
  for (const Frozen& frozen : kFiles) {
    const OctreeFile file(kFolder / (frozen.name + ".octavo"));
    const Header& header = file.header();
    EXPECT_EQ(std::tie(header.channel_count, header.resolution, header.origin, header.up_axis,
                       header.voxel_count),
              std::tie(frozen.channels, frozen.resolution, frozen.origin, frozen.up_axis,
                       frozen.voxel_count))
        << frozen.name;
    EXPECT_EQ(digest_of(voxels_of(file)), frozen.digest) << frozen.name;
  }
}

// Devices round differently, which moves a few pixels at the edges of voxels. A few of the frozen
// normals face away from the camera, and those are now turned to it.
void expect_alike(const Path& drawn, const Path& frozen) {
  const std::vector<float> values = Picture(drawn).values;
  const std::vector<float> expected = Picture(frozen).values;
  ASSERT_EQ(values.size(), expected.size());
  size_t differing = 0;
  for (size_t at = 0; at < values.size(); ++at)
    differing += std::abs(values[at] - expected[at]) > 1 ? 1U : 0U;
  EXPECT_LE(differing, values.size() / (frozen.stem().extension() == ".normal" ? 250 : 500))
      << frozen;
}

// Each is a picture's name, its file, and what it is drawn with. None depends on the choice of
// light.
const std::vector<std::array<std::string, 3>> kViews = {
    {"bare", "bare", "--eye 14,13,22 --target 0,2,0 --shading flat --lod 0"},
    {"colors", "colors", "--eye 2,-1.1,1.6 --target 0.5,0.5,0.45 --shading flat --lod 0"},
    {"normals", "normals", "--eye 300,700,1300 --target 500,0,560 --shading flat --lod 0"},
    {"coarse", "normals", "--eye 300,700,1300 --target 500,0,560 --shading flat --lod 3"},
    {"emission", "emission",
     "--eye 1.5,1.15,3.1 --target -0.4,0.9,0 --shading lit --lod 0 --sun-strength 0 --sky-strength "
     "0 --exposure -4 --tone-map none"},
    {"deep", "deep",
     "--eye 510485.3,4010484.7,10485.6 --target 510485.2,4010485.2,10485.2 --shading flat --lod "
     "0"}};

TEST(Version1, EachFileGivesItsPictures) {
  const TempFolder folder;
  for (const auto& [name, file, options] : kViews) {
    std::vector<std::string> words =
        words_of(fmt::format("octavo render -o {}.png {} --size 96x72 --fov 45 --samples 1 --aov "
                             "normal --aov-format png",
                             name, options));
    words.push_back(kFolder / (file + ".octavo"));
    const Outcome outcome = run(folder, words);
    ASSERT_EQ(outcome.code, 0) << outcome.err;
    for (const std::string& picture : {name + ".png", name + ".normal.png"})
      expect_alike(folder / picture, kFolder / picture);
  }
}

}  // namespace
}  // namespace octavo::test
