#include "tests/support/command.h"
#include "tests/support/pictures.h"

namespace octavo::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::FloatNear;
using testing::Pointwise;

using Images = CommandTest;

// The cube's -X face fills columns 10 to 29 of 40, and half of 9 and 30, and no row of the top 9.
const std::string kFacing =
    "octavo render cube.obj --resolution 32 --size 40x60 --eye -2,0.5,0.5 --target 0,0.5,0.5 "
    "--ortho 2.857143 ";

auto near(const std::vector<float>& values, float tolerance) {
  return Pointwise(FloatNear(tolerance), values);
}

TEST_F(Images, EachFormatHoldsTheColours) {
  for (const std::string name : {"a.png", "a.JPEG", "a.exr"})
    output_of(kFacing + "--shading flat --background #0080FF -o " += name);
  const Picture png(folder_ / "a.png");
  EXPECT_THAT(png.at(20, 30), ElementsAre(255, 51, 0));
  EXPECT_THAT(png.at(0, 0), ElementsAre(0, 128, 255));
  EXPECT_THAT(Picture(folder_ / "a.JPEG").at(20, 30), near({255, 51, 0}, 3));
  EXPECT_THAT(Picture(folder_ / "a.exr").at(20, 30), near({1, 0.0331F, 0}, 1e-3F));
}

TEST_F(Images, ABackgroundIsExactWhateverTheLight) {
  output_of(kFacing + "--background white --exposure -2 -o a.png");
  EXPECT_THAT(Picture(folder_ / "a.png").at(0, 0), Each(255));
}

TEST_F(Images, TransparentEdgesAreStraightInPngAndMultipliedInExr) {
  for (const std::string name : {"a.png", "a.exr"})
    output_of(kFacing + "--shading flat --samples 64 --background transparent -o " += name);
  const Picture png(folder_ / "a.png");
  EXPECT_THAT(png.at(0, 0), ElementsAre(0, 0, 0, 0));
  EXPECT_THAT(png.at(20, 30), ElementsAre(255, 51, 0, 255));
  EXPECT_THAT(png.at(9, 30), ElementsAre(255, 51, 0, FloatNear(128, 5)));
  EXPECT_THAT(Picture(folder_ / "a.exr").at(9, 30), near({0.5F, 0.0166F, 0, 0.5F}, 0.02F));
  expect_failure(kFacing + "--background transparent -o a.jpg", 2, "cannot be transparent");
}

TEST_F(Images, ExtraOutputsAreOfTheCentreRayInEachFormat) {
  const std::string line =
      kFacing + "--cubes -o a.png --aov depth,Normal,mask,albedo --aov-format ";
  for (const std::string format : {"npy", "exr"}) {
    output_of(line + format);
    const auto read = [&](const std::string& layer) {
      return Picture(folder_ / ("a." + layer + "." += format));
    };
    EXPECT_EQ(read("depth").size, glm::ivec2(40, 60));
    EXPECT_THAT(read("depth").at(20, 30), near({2}, 1e-6F));
    EXPECT_THAT(read("depth").values, Each(testing::AnyOf(0, FloatNear(2, 1e-6F))))
        << "no blend at the edges";
    EXPECT_THAT(read("normal").at(20, 30), ElementsAre(-1, 0, 0));
    EXPECT_THAT(read("mask").at(20, 30), ElementsAre(1));
    EXPECT_THAT(read("albedo").at(20, 30), near({1, 0.0331F, 0}, 1e-4F));
    for (const char* layer : {"depth", "normal", "mask", "albedo"})
      EXPECT_THAT(read(layer).at(3, 3), Each(0));
  }
  output_of(line + "png");
  EXPECT_THAT(Picture(folder_ / "a.depth.png").at(20, 30), ElementsAre(2000));
  EXPECT_THAT(Picture(folder_ / "a.normal.png").at(20, 30), ElementsAre(0, 128, 128));
  EXPECT_THAT(Picture(folder_ / "a.mask.png").at(20, 30), ElementsAre(255));
  EXPECT_THAT(Picture(folder_ / "a.albedo.png").at(20, 30), ElementsAre(255, 51, 0));
}

TEST_F(Images, ADepthThatAPngCannotHoldIsAnErrorNotAClip) {
  const Outcome outcome =
      run(folder_, kFacing + "-o a.png --aov depth --aov-format png --depth-scale 40000");
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.err, testing::HasSubstr("--depth-scale"));
  EXPECT_THAT(folder_.names(), ElementsAre("cube.mtl", "cube.obj"));
}

TEST_F(Images, WithoutShadingThereIsDepthAlone) {
  output_of(kFacing + "-o a.png --shading none --aov depth");
  EXPECT_THAT(folder_.names(), ElementsAre("a.depth.npy", "cube.mtl", "cube.obj"));
  EXPECT_THAT(Picture(folder_ / "a.depth.npy").at(20, 30), near({2}, 1e-6F));
  expect_failure(kFacing + "-o a.png --shading none", 2, "--aov depth");
}

TEST_F(Images, LargeOnesGoInStripsWhoseHeightChangesNoByte) {
  output_of("octavo build cube.obj -o cube.octavo --resolution 8");
  const std::string line =
      "octavo render cube.octavo --shading flat --size 4200x2003 --aov mask --aov-format png ";
  for (const std::string format : {".png", ".exr"}) {
    output_of(line + "--memory 24M -o small" += format);
    output_of(line + "-o large" += format);
    EXPECT_TRUE(read_file(folder_ / ("small" + format)) == read_file(folder_ / ("large" + format)));
    const Picture picture(folder_ / ("small" + format));
    const Picture mask(folder_ / "small.mask.png");
    ASSERT_EQ(picture.size, glm::ivec2(4200, 2003));
    EXPECT_EQ(mask.at(2100, 1000)[0], 255);
    for (int y = 0; y < 2003; ++y)
      ASSERT_EQ(picture.at(2100, y)[0] > 0, mask.at(2100, y)[0] > 0) << y;
  }
}

TEST_F(Images, BlendedOcclusionHasNoSeamsBetweenStrips) {
  output_of("octavo build builtin:sponge -o s.octavo --resolution 27");
  const std::string line =
      "octavo render s.octavo --samples 1 --size 16384x513 --background black ";
  output_of(line + "--memory 24M -o small.png");
  output_of(line + "-o large.png");
  EXPECT_TRUE(read_file(folder_ / "small.png") == read_file(folder_ / "large.png"));
}

TEST_F(Images, AnExrServesAsAnEnvironmentMap) {
  output_of(
      "octavo render cube.obj -o sky.exr --size 8x4 --shading flat --eye 5,5,5 --target 9,9,9 "
      "--background 188,0,255");
  output_of(kFacing + "-o a.png --environment sky.exr --tone-map none");
  EXPECT_THAT(Picture(folder_ / "a.png").at(0, 0), near({188, 0, 255}, 1));
  expect_failure(kFacing + "-o sky.exr --environment sky.exr", 1, "would overwrite the input");
  expect_failure(kFacing + "-o a.png --environment gone.hdr", 1, "cannot open gone.hdr");
}

}  // namespace
}  // namespace octavo::test
