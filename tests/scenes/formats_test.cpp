#include <algorithm>
#include <set>

#include "octree/base/io/file_reader.h"
#include "scenes/importers/las/laszip.h"
#include "tests/scenes/formats_fixture.h"

namespace octavo::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string big_endian(float value) {
  std::string bytes = packed(value);
  std::reverse(bytes.begin(), bytes.end());
  return bytes;
}

std::string las(u32 claimed_count, Short white, const glm::dvec3& origin = glm::dvec3(0)) {
  return las_header(claimed_count, origin) +
         packed(1500, 2500, 3500, u64{0}, white, Short{0}, Short{0}) +
         packed(6500, 500, 4500, u64{0}, Short{0}, Short{0}, white);
}

// The same two points, and after them one that is withheld and two of noise. It has records of
// format 2, or of 7 in LAS 1.4.
std::string las_with_noise(bool is_extended) {
  std::string file = las_header(5, glm::dvec3(0));
  if (is_extended) {
    file.replace(25, 1, 1, '\4').replace(94, 17, packed(Short{375}, 375, 0, u8{7}, Short{36}, 0));
    file += packed(u64{0}, u64{0}, 0, u64{5}) + std::string(120, '\0');
  }
  const auto add = [&](const glm::ivec3& at, u8 point_class, bool is_withheld, Short red,
                       Short blue) {
    file += packed(at, Short{0}, u8{is_extended ? u8{17} : u8{9}});
    file += is_extended ? packed(static_cast<u8>(is_withheld ? 4 : 0), point_class, u8{0}, 0, 0.)
                        : packed(static_cast<u8>(point_class | (is_withheld ? 128 : 0)), 0);
    file += packed(red, Short{0}, blue);
  };
  add({1500, 2500, 3500}, 2, false, 65535, 0);
  add({6500, 500, 4500}, is_extended ? 39 : 6, false, 0, 65535);
  add({500, 500, 500}, 2, true, 999, 0);
  add({500, 500, 1500}, 7, false, 999, 0);
  add({500, 500, 2500}, 18, false, 999, 0);
  return file;
}

// With a record of that kind after the header.
std::string with_record(std::string file, Short kind, const std::string& content) {
  const std::string record = std::string(18, '\0') +
                             packed(kind, static_cast<Short>(content.size())) +
                             std::string(32, '\0') + content;
  return file.replace(96, 8, packed(static_cast<u32>(227 + record.size()), 1)).insert(227, record);
}

std::string vox(const std::string& graph = "") {
  std::string palette = packed(0xFF000000 | kRed, 0xFF123456);
  palette.resize(1024);
  const std::string voxels = packed(2, 0x01000000, 0x02030201);
  const std::string chunks = vox_chunk("SIZE", packed(2, 3, 4)) + vox_chunk("XYZI", voxels) +
                             graph + vox_chunk("RGBA", palette);
  return vox_header(chunks.size()) + chunks;
}

TEST_F(Formats, PointsAreTheSameInEveryFormat) {
  const std::string rows = "1.5 2.5 3.5 255 0 0\n6.5 0.5 4.5 0 0 255\n";
  const std::string red = packed(u8{255}, u8{0}, u8{0});
  const std::string blue = packed(u8{0}, u8{0}, u8{255});
  const std::map<std::string, std::string> files = {
      {"plain.XYZ", rows},
      {"titled.txt",
       "\xEF\xBB\xBFMy scan\r\n\r\n1.5\t2.5\t3.5\t255\t0\t0\r\n6.5\t.5\t4.5\t0\t0\t255"},
      {"named.csv", "Blue,Green,Red,\"X\",Y,Z\n0,0,255,1.5,2.5,3.5\n255,0,0,6.5,0.5,4.5\n"},
      {"european.csv", "x;y;z;r;g;b\n1,5;2,5;3,5;255;0;0\n6,5;0,5;4,5;0;0;255\n"},
      {"counted.pts", "2\n1.5 2.5 3.5 -900 255 0 0\n6.5 0.5 4.5 40 0 0 255\n"},
      {"faceless.obj", "v 1.5 2.5 3.5 1 0 0\nv 6.5 0.5 4.5 0 0 1\n"},
      {"text.ply", ply_header("ascii", 2, kPlyColors) + rows},
      {"little.ply", ply_header("binary_little_endian", 2, kPlyColors) + packed(1.5F, 2.5F, 3.5F) +
                         red + packed(6.5F, 0.5F, 4.5F) + blue},
      {"big.ply", ply_header("binary_big_endian", 2, kPlyColors) + big_endian(1.5F) +
                      big_endian(2.5F) + big_endian(3.5F) + red + big_endian(6.5F) +
                      big_endian(0.5F) + big_endian(4.5F) + blue},
      {"words.LAS", las(2, 65535)},
      {"bytes.las", las(2, 255)},
      {"packed.ply",
       ply_header("ascii", 2, "property uint rgba\n") + "1.5 2.5 3.5 4294901760\n6.5 .5 4.5 255\n"},
      {"float.ply", ply_header("binary_little_endian", 2, "property float rgb\n") +
                        packed(1.5F, 2.5F, 3.5F, 0xFFFF0000, 6.5F, 0.5F, 4.5F, 0xFF0000FF)},
      {"nan.ply", ply_header("ascii", 4, kPlyColors) + rows +
                      "1.#QNAN 1 1 0 9 0\n1 -1.#IND00 -nan(ind) 0 9 0\n"},
      {"nan.csv", "1.5,2.5,3.5,255,0,0\n1.#INF,1,-1.#IND,0,9,0\n6.5,0.5,4.5,0,0,255\n"},
      {"nan.xyz", rows + "1.#QNAN0 1.#QNAN0 1.#QNAN0 0 9 0\n"}};
  for (const auto& [name, content] : files) EXPECT_EQ(read(name, content), two_points_) << name;
}

TEST_F(Formats, SurveyCoordinatesKeepTheirPrecision) {
  const glm::dvec3 origin(6e8, 4e9, 0);
  BuildOptions options = in_unit_voxels(8);
  options.bounds = Box{origin, origin + 8.0};
  EXPECT_EQ(read("far.las", las(2, 255, origin), options), two_points_);
}

TEST_F(Formats, LazGivesThePointsOfItsLas) {
  const std::string missing = error_of([] { (void)laszip_function("laszip_create"); });
  if (missing != "no error") GTEST_SKIP() << missing;
  compress_las(folder_.write("a.las", las(2, 65535)), folder_ / "a.laz");
  EXPECT_EQ(colors_of(folder_ / "a.laz", in_unit_voxels(8)), two_points_);
  for (const bool is_extended : {false, true}) {
    compress_las(folder_.write("b.las", las_with_noise(is_extended)), folder_ / "b.laz");
    EXPECT_EQ(colors_of(folder_ / "b.laz", in_unit_voxels(8)), two_points_) << is_extended;
  }
  const std::string whole = read_file(folder_ / "a.laz");
  for (size_t size = 230; size + 8 < whole.size(); ++size)
    EXPECT_THAT(fault("cut.laz", whole.substr(0, size)), HasSubstr("cut.laz is damaged")) << size;
  std::string many_chunks = whole;
  const u8* bytes = bytes_of(std::span(whole)).data();
  many_chunks[load<u64>(bytes + load<u32>(bytes + 96)) + 7] = '\x70';
  EXPECT_THAT(fault("many.laz", many_chunks), HasSubstr("many.laz is damaged"));
}

TEST_F(Formats, LandscapesOfManyBlocksComeWhole) {
  constexpr u32 kSide = 300;
  for (const Sample& sample : samples()) {
    if (sample.name.ends_with(".laz")) continue;
    sample.write(folder_ / sample.name, kSide);
    const bool is_voxels = sample.name.starts_with("voxels");
    std::set<std::pair<int, int>> columns;
    for (const auto& [key, color] :
         colors_of(folder_ / sample.name, is_voxels ? BuildOptions{} : at_resolution(100)))
      columns.emplace(key[0], key[sample.name.ends_with(".binvox") ? 2 : 1]);
    const size_t voxels_across = sample.name.ends_with(".vox") ? 256 : kSide;
    EXPECT_EQ(columns.size(), is_voxels ? voxels_across * voxels_across : 10'000U) << sample.name;
  }
}

TEST_F(Formats, DuplicatePointsAreAveragedInLinearLight) {
  std::string rows = "x y z r g b\n";
  for (int index = 0; index < 40000; ++index) rows += "1 1 1 255 255 0\n1 1 1 0 255 0\n";
  EXPECT_EQ(read("same.xyz", rows), (Colors{{{1, 1, 1}, 0x00FFBC}}));
}

TEST_F(Formats, ACloudClosesUpIntoASurfaceByDefault) {
  std::string rows;
  for (int y = 0; y < 100; ++y) {
    for (int x = 0; x < 100; ++x) rows += fmt::format("{} {} 0\n", x * 0.37, y * 0.37);
  }
  const Colors colors = read("floor.xyz", rows, {});
  const auto side = static_cast<size_t>(colors.rbegin()->first[0]) + 1;
  EXPECT_EQ(colors.size(), side * side);
  EXPECT_GE(side, 33U);
}

TEST_F(Formats, ABallOfPointsIsSmoothAllOverAndStaysClosedBesideAFloor) {
  constexpr int kCount = 20000;
  std::string rows;
  for (int index = 0; index < kCount; ++index) {
    const double y = 1 - (2 * index + 1.0) / kCount;
    const double radius = std::sqrt(1 - y * y);
    rows += fmt::format("{} {} {}\n", radius * std::cos(index * 2.39996323), y,
                        radius * std::sin(index * 2.39996323));
  }
  BuildRequest request = request_for(folder_.write("ball.xyz", rows));
  const Header alone = build_file(request, folder_ / "a.octavo", warnings_);
  for (const auto& [key, values] : voxels_of(File::open(folder_ / "a.octavo")))
    ASSERT_NE(values[CHANNEL_NORMAL], NO_NORMAL);
  request.inputs.emplace_back(
      folder_.write("floor.obj", "v -3 -1 -3\nv 3 -1 -3\nv 0 -1 3\nf 1 2 3\n"));
  EXPECT_NEAR(build_file(request, folder_ / "a.octavo", warnings_).voxel_size / alone.voxel_size, 1,
              0.05);
}

TEST_F(Formats, MeshesAreTheSameInEveryFormat) {
  const Colors expected = read("a.obj", "v 1 1 1\nv 7 2 3\nv 2 6 5\nf 1 2 3\n");
  ASSERT_GT(expected.size(), 20U);
  const std::string faces = "element face 1\nproperty list uchar int vertex_indices\n";
  const std::string corners = packed(1.F, 1.F, 1.F, 7.F, 2.F, 3.F, 2.F, 6.F, 5.F);
  const std::map<std::string, std::string> files = {
      {"text.ply", ply_header("ascii", 3, faces) + "1 1 1\r\n7 2 3\r\n2 6 5\r\n3 0 1 2"},
      {"little.ply",
       ply_header("binary_little_endian", 3, faces) + corners + packed(u8{3}, 0, 1, 2)},
      {"text.STL",
       "solid a\nfacet normal 0 0 0\nouter loop\nvertex 1 1 1\nvertex 7 2 3\nVERTEX 2 6 5\n"
       "endloop\nendfacet\nendsolid a\n"},
      {"binary.stl",
       "solid" + std::string(75, ' ') + packed(1, 0.F, 0.F, 0.F) + corners + packed(Short{0})}};
  for (const auto& [name, content] : files) EXPECT_EQ(read(name, content), expected) << name;
}

TEST_F(Formats, VoxelModelsComeVoxelForVoxel) {
  EXPECT_EQ(read("a.vox", vox(), {}), (Colors{{{0, 0, 0}, kRed}, {{1, 2, 3}, 0x123456}}));
  EXPECT_THAT(warnings_.messages, testing::IsEmpty());
  read("a.vox", vox(vox_chunk("MATL", packed(1, 1, 5) + "_type" + packed(6) + "_glass")), {});
  EXPECT_THAT(warnings_.messages, ElementsAre(HasSubstr("without its glass")));
  // The first cell, and the one at X 1, Z 0, Y 1.
  const std::string runs("\1\1\0\4\1\1\0\2", 8);
  EXPECT_EQ(read("a.binvox", "#binvox 1\ndim 2 2 2\ntranslate 0 0 0\nscale 1\ndata\n" + runs, {}),
            (Colors{{{0, 0, 0}, DEFAULT_COLOR}, {{1, 1, 0}, DEFAULT_COLOR}}));
}

TEST_F(Formats, FaultsNameTheFileAndTheCause) {
  const std::string loop =
      vox_chunk("nTRN", packed(0, 0, 1, -1, 0, 1, 0)) + vox_chunk("nGRP", packed(1, 0, 1, 0));
  std::string in_degrees = las(2, 255);
  in_degrees.replace(131, 96,
                     packed(1e-7, 1e-7, 0.01, glm::dvec3(0), 11.6, 11.5, 48.2, 48.1, 600., 500.));
  const std::vector<std::array<std::string, 3>> cases = {
      {"many.las", las(4'000'000'000, 255), "4000000000"},
      {"many.ply", ply_header("binary_little_endian", 4'000'000'000, "") + "123", "4000000000"},
      {"row.xyz", "1 2 3\n4 5 6\n7 eight 9\n", ":3: \"eight\""},
      {"short.csv", "y,x,z,r,g,b\n1,2,3,,,\n", ":2: a point needs 6 values"},
      {"degrees.csv", "lat,lon,alt\n48.1,11.5,520\n", "latitude"},
      {"degrees.las", in_degrees, "latitude"},
      {"odd.ply", "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\x7F\nend_header\n1\n",
       R"("x\x7f")"},
      {"space.ply", ply_header("ascii", 1, "property\u00A0uchar red\n") + "1 2 3 4\n",
       "no-break space"},
      {"words.txt", "hello\n", "no points"},
      {"loop.vox", vox(loop), "cycl"},
      {"cut.stl",
       "solid a\nfacet\nouter loop\nvertex 1 1 1\nvertex 7 2 3\nvertex 2 6 5\nendloop\nendfacet\n",
       "cut short"}};
  for (const auto& [name, content, cause] : cases)
    EXPECT_THAT(fault(name, content), testing::AllOf(HasSubstr(name), HasSubstr(cause)));
}

TEST_F(Formats, CutBinaryFilesAreRefused) {
  const std::map<std::string, std::string> files = {
      {"cut.las", las(2, 255)},
      {"cut.vox", vox()},
      {"cut.ply", ply_header("binary_little_endian", 1, "") + packed(1.F, 2.F, 3.F)}};
  for (const auto& [name, content] : files) {
    for (size_t size = content.size() - 1; size > 0; size -= std::min<size_t>(size, 13))
      EXPECT_THAT(fault(name, content.substr(0, size)), HasSubstr(name)) << size;
  }
}

TEST_F(Formats, SkippedLinesOfPointsGiveOneWarning) {
  EXPECT_EQ(read("a.xyz", "1 2 3\nsecond scan\n4 5 6\nend\n").size(), 2U);
  EXPECT_THAT(warnings_.messages, ElementsAre(HasSubstr("lines skipped: 2")));
}

TEST_F(Formats, WithheldPointsAndNoiseAreLeftOutAndCounted) {
  for (const bool is_extended : {false, true}) {
    warnings_.messages.clear();
    EXPECT_EQ(read("a.las", las_with_noise(is_extended)), two_points_);
    EXPECT_THAT(warnings_.messages, ElementsAre(HasSubstr("withheld: 1"), HasSubstr("noise: 2")));
  }
}

TEST_F(Formats, DegreesAreRefusedByTheirKeysOrTheirShape) {
  const std::string keys = packed(std::array<Short, 8>{1, 1, 0, 1, 1024, 0, 1, 2});
  EXPECT_THAT(fault("keys.las", with_record(las(2, 255), 34735, keys)), HasSubstr("latitude"));
  EXPECT_THAT(fault("text.las", with_record(las(2, 255), 2112, "GEOGCS[\"WGS 84\"]")),
              HasSubstr("latitude"));
  EXPECT_EQ(read("map.las", with_record(las(2, 255), 2112, "PROJCS[\"UTM\",GEOGCS[\"WGS 84\"]]")),
            two_points_);
  const std::string needle = "11.5 48.1 520\n11.501 48.1 530\n11.5 48.101 540\n";
  EXPECT_THAT(error_of([&] { read("a.xyz", needle, {}); }), HasSubstr("latitude"));
  EXPECT_EQ(read("a.xyz", needle, at_resolution(8)).size(), 3U);
}

TEST_F(Formats, OneColourThatOvershootsIsClampedAlone) {
  const std::string rows = "1 1 1 .8 .4 .2\n2 1 1 2.5 .4 .2\n3 1 1 .8 .4 .2\n";
  const Colors expected = {{{1, 1, 1}, 0x3366CC}, {{2, 1, 1}, 0x3366FF}, {{3, 1, 1}, 0x3366CC}};
  const std::string floats = "property float red\nproperty float green\nproperty float blue\n";
  EXPECT_EQ(read("a.ply", ply_header("ascii", 3, floats) + rows), expected);
  EXPECT_EQ(read("a.xyz", "x y z r g b\n" + rows), expected);
  EXPECT_EQ(read("a.obj", "v 1 1 1 204 102 51\nv 2 1 1 300 102 51\nv 3 1 1 204 102 51\n"),
            expected);
}

TEST_F(Formats, SplatsHaveTheirColourAndClearOnesAreLeftOut) {
  const std::string splat =
      "property float f_dc_0\nproperty float f_dc_1\nproperty float f_dc_2\nproperty float "
      "opacity\n";
  const Colors expected = {{{1, 1, 1}, 0x2828C8}};
  EXPECT_EQ(read("a.ply",
                 ply_header("ascii", 2, splat) + "1 1 1 1.008 -1.216 -1.216 6\n2 2 2 0 0 0 -9\n"),
            expected);
  EXPECT_EQ(read("b.ply", ply_header("binary_little_endian", 2, splat) +
                              packed(glm::vec3(1), 1.008F, -1.216F, -1.216F, 6.F, glm::vec3(2),
                                     glm::vec3(0), -9.F)),
            expected);
  EXPECT_THAT(warnings_.messages, testing::Each(HasSubstr("opacity: 1")));
}

TEST_F(Formats, FacesKeepTheirOwnColours) {
  const std::string colors(kPlyColors);
  const std::string header = ply_header(
      "ascii", 6, colors + "element face 2\nproperty list uchar int vertex_indices\n" + colors);
  const auto ply = [&](std::string_view color) {
    return fmt::format(
        "{0}1 2 3 {1}\n1.5 2 3 {1}\n1 2.5 3 {1}\n6 0 4 {1}\n6.5 0 4 {1}\n6 .5 4 {1}\n3 0 1 2 255 0 "
        "0\n3 3 4 5 0 0 255\n",
        header, color);
  };
  EXPECT_EQ(read("white.ply", ply("255 255 255")), two_points_);
  EXPECT_THAT(read("green.ply", ply("0 255 0")),
              testing::Each(testing::Pair(testing::_, 0x00FF00U)));

  const auto stl = [](std::string title, Short first, Short second) {
    const auto facet = [](const glm::vec3& at) {
      return packed(glm::vec3(0), at, at + glm::vec3(.5, 0, 0), at + glm::vec3(0, .5, 0));
    };
    title.resize(80);
    return title + packed(2) + facet({1, 2, 3}) + packed(first) + facet({6, 0, 4}) + packed(second);
  };
  EXPECT_EQ(read("viscam.stl", stl("", 0xFC00, 0x801F)), two_points_);
  EXPECT_EQ(read("materialise.stl", stl("COLOR=" + packed(kBlue), 0x001F, 0x8000)), two_points_);
  EXPECT_THAT(read("plain.stl", stl("", 0, 0x2020)),
              testing::Each(testing::Pair(testing::_, DEFAULT_COLOR)));
}

}  // namespace
}  // namespace octavo::test
