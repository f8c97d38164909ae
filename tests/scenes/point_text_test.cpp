#include "scenes/importers/point_text/point_columns.h"
#include "tests/scenes/formats_fixture.h"

namespace octavo::test {
namespace {

using testing::HasSubstr;
using PointText = Formats;

// Each row has the point (x, y, 3) of an 8 by 8 floor between what `before` and `after` give.
std::string table(const std::function<std::string(int)>& before,
                  const std::function<std::string(int)>& after, double x0 = 0, double y0 = 0) {
  std::string text;
  for (int index = 0; index < 64; ++index) {
    const int row = index / 8;
    text += fmt::format("{}{:.1f},{:.1f},3.5{}\n", before(index), x0 + index % 8 + .5,
                        y0 + row + .5, after(index));
  }
  return text;
}

std::string nothing(int /*index*/) { return ""; }
std::string number(int index) { return fmt::format("{},", index + 1); }
std::string name(int index) { return fmt::format("P{},", index); }
int intensity(int index) { return index * 37 % 251; }
// Its parts rise and fall together, as in a photograph.
std::string color(int index) {
  return fmt::format(",{},{},{}", 100 + 2 * index, 50 + index, 40 + index);
}

TEST_F(PointText, ALeadingNameIsNoCoordinate) {
  const Colors expected = read("plain.csv", table(nothing, color));
  ASSERT_EQ(expected.size(), 64U);
  EXPECT_EQ(read("named.csv", table(name, color)), expected);
  EXPECT_EQ(
      read("mixed.csv",
           table([](int index) { return index % 9 == 2 ? name(index) : number(index); }, color)),
      expected);
  EXPECT_EQ(read("titled.csv", "Origin,1,2,3\n" + table(nothing, color)), expected);
  EXPECT_EQ(read("from_r.csv", "x,y,z,r,g,b\n" + table(number, color)), expected);
}

TEST_F(PointText, ALeadingNumberIsSkippedBesideMapCoordinatesAndOtherwiseAmbiguous) {
  BuildOptions options = in_unit_voxels(8);
  options.bounds = Box{{5e5, 54e5, 0}, {5e5 + 8, 54e5 + 8, 8}};
  EXPECT_EQ(read("map.csv", table(number, color, 5e5, 54e5), options),
            read("plain.csv", table(nothing, color)));
  EXPECT_THAT(fault("local.csv", table(number, nothing)),
              HasSubstr("could be skip,x,y,z or x,y,z,intensity: say which with --columns"));
  EXPECT_THAT(fault("north.csv", table(name, nothing, 54e5, 5e5)),
              HasSubstr("could be skip,y,x,z or skip,x,y,z"));
}

TEST_F(PointText, AColourIsFoundAmongOtherColumnsOrTheFileIsRefused) {
  const Colors expected = read("plain.csv", table(nothing, color));
  const auto with = [](std::string_view form) {
    return table(nothing, [=](int index) {
      return fmt::format(fmt::runtime(form), color(index), intensity(index), index % 3 + 1);
    });
  };
  for (const char* form :
       {"{0},{2}", "{0},255", "{0},wall", ",{1}{0}", ",{1}{0},{2}", ",{1}00,{2}{0}"})
    EXPECT_EQ(read("a.csv", with(form)), expected) << form;
  for (const char* form : {",{1},{2},1", ",{1}00,2,100", ",200,40,40,{2}"})
    EXPECT_THAT(fault("a.csv", with(form)), HasSubstr("--columns")) << form;
}

TEST_F(PointText, GivenColumnsOverrideGuessesAndHeaders) {
  BuildRequest request = request_for(
      folder_.write("a.txt", "x y z\n1 2.5 1.5 3.5 255 0 0 2\n2 0.5 6.5 4.5 0 0 255 2\n"),
      in_unit_voxels(8));
  request.columns = "skip,Y,x,z,r,g,b,class";
  EXPECT_EQ(colors_of(request), two_points_);
  for (const auto& [list, cause] : {std::pair("x,y", "need an x"),
                                    {"x,y,z,r,g", "a colour needs"},
                                    {"x,y,z,x", "twice"},
                                    {"x,y,z,w", "\"w\""}})
    EXPECT_THAT(error_of([list = list] { PointColumns::listed(list); }), HasSubstr(cause));
}

TEST_F(PointText, AGridOfHeightsIsRefused) {
  const std::string heights = "1 2 3\n4 5 6\n";
  for (const char* header :
       {"NCOLS 3\nNROWS 2\nXLLCORNER 0\nYLLCORNER 0\nCELLSIZE 1\nNODATA_VALUE -9999\n",
        "north: 2\nsouth: 0\neast: 3\nwest: 0\nrows: 2\ncols: 3\n", "DSAA\n3 2\n0 3\n0 2\n1 6\n"})
    EXPECT_THAT(fault("dem.asc", header + heights), HasSubstr("grid of heights"));
}

TEST_F(PointText, ADamagedFirstRowAndATotalAreNotLostOrDrawnInSilence) {
  EXPECT_THAT(fault("a.csv", "x,y,z\n1,n/a,3\n" + table(nothing, nothing)),
              HasSubstr(":2: \"n/a\" is not a number"));
  EXPECT_EQ(read("a.csv", "P,n/a,2,3\n" + table(name, nothing) + "Total,7,7,7\n").size(), 64U);
  EXPECT_THAT(warnings_.messages, testing::ElementsAre(HasSubstr("lines skipped: 2")));
}

}  // namespace
}  // namespace octavo::test
