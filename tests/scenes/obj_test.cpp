#include <fmt/format.h>

#include <regex>

#include "octree/base/color.h"
#include "scenes/inputs.h"
#include "tests/support/command.h"
#include "tests/support/meshes.h"

namespace octavo::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view kTriangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";

class Obj : public testing::Test {
 protected:
  std::vector<Triangle> read(std::string_view text, u64 scratch_ram_bytes = kGiB,
                             u64 cap_bytes = kGiB) {
    MemoryPlan plan({}, {});
    plan.cap_bytes = cap_bytes;
    plan.scratch_ram_bytes = scratch_ram_bytes;
    Workspace workspace(plan, folder_.path(), warnings_);
    const SourceSet sources = open_inputs(request_for(folder_.write("model.OBJ", text)), workspace);
    materials_ = sources.materials();
    std::vector<Triangle> all;
    std::vector<Triangle> block;
    for (size_t index = 0; index < sources.block_count(); ++index) {
      sources.read_block(index, block);
      all.insert(all.end(), block.begin(), block.end());
    }
    return all;
  }
  std::vector<Corners> corners(std::string_view text) {
    std::vector<Corners> corners;
    for (const Triangle& triangle : read(text)) corners.push_back(triangle.positions);
    return corners;
  }
  Material material(std::string_view mtl,
                    std::string_view statements = "mtllib m.mtl\nusemtl a\n") {
    folder_.write("m.mtl", mtl);
    const u32 index = read(fmt::format("{}{}f 1 2 3\n", statements, kTriangle))[0].material;
    return materials_[index];
  }
  std::string fault(std::string_view text) {
    return error_of([&] { read(text); });
  }

  TempFolder folder_;
  Warnings warnings_;
  std::vector<Material> materials_;
};

TEST_F(Obj, ReadsFilesAsPeopleSaveThem) {
  const std::string clean(kCubeObj);
  const auto changed = [&](const char* pattern, const char* to) {
    return std::regex_replace(clean, std::regex(pattern), to);
  };
  const auto expected = corners(clean);
  ASSERT_EQ(expected.size(), 12U);
  for (const std::string& text :
       {changed("\n", "\r\n"), changed("\n", "\r"), changed("\n", " \t\n\n"), changed(" ", " \t "),
        changed("\n$", ""), changed("\n", " # 1 2 3\n"), changed(" ", " \\\r\n "),
        changed(" ", " +"), changed("v", "  V"), changed("f", "F"), changed("(v.*)", "$1 1.0"),
        changed("(v .)", "$1.0e0"), "\xEF\xBB\xBF" + clean, "# from C:\\models\\\n" + clean,
        changed("f (.) (.) (.) (.)", "g side\ns off\nf $1/1/1 $2/ $3// $4/0/0")}) {
    EXPECT_TRUE(corners(text) == expected) << text;
  }
  EXPECT_THAT(warnings_.messages, testing::IsEmpty());
}

TEST_F(Obj, FaultsNameTheFileTheLineAndTheValue) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"f 1 2 4", ":4: vertex index 4 is out of range: there are 3"},
      {"f 1 2 -4", ":4: vertex index -4 is out of range"},
      {"f 0 1 2", ":4: vertex index 0"},
      {"f 1 2 99999999999", ":4: vertex index 99999999999"},
      {"vt 0 0\nf 1/1 2/1 3/2", ":5: texture coordinate index 2"},
      {"f 1 2 x", ":4: \"x\" is not a corner"},
      {"f 1 2 3.5", ":4: \"3.5\" is not a corner"},
      {"v 1 nan 0", ":4: \"nan\" is not a finite number"},
      {"v 1 1e999 0", ":4: \"1e999\" is not a finite number"},
      {"v 1 0,5 0", ":4: \"0,5\" is not a number: write decimals with a point"},
      {"v,1,2,3", ":4: \"v,1,2,3\" is not a vertex"},
      {"v 1 \\\n2", ":4: a vertex needs 3 coordinates"}};
  for (const auto& [line, message] : cases) {
    EXPECT_THAT(fault(std::string(kTriangle) + line), HasSubstr("model.OBJ" + message));
  }
  EXPECT_THAT(fault(""), HasSubstr("is empty"));
  EXPECT_THAT(fault(std::string("\xFF\xFEv\0", 4)), HasSubstr("UTF-16"));
  EXPECT_THAT(fault(std::string("PK\3\4\0", 5)), HasSubstr("not a text file"));
  EXPECT_THAT(fault(std::string(3 * kMiB, 'x')), HasSubstr("longer than the limit"));
}

TEST_F(Obj, LinesAndIndicesCarryAcrossBlocksInRamAndOnDisk) {
  constexpr int kCount = 40000;
  std::string text;
  for (int index = 1; index <= kCount; ++index)
    text += fmt::format("v {} \\\r\n0 0\r\nf -1 1 {}\r\n", index, index * 7919 % kCount + 1);
  for (const u64 ram : {u64{0}, kGiB}) {
    int index = 0;
    for (const Triangle& triangle : read(text, ram)) {
      ++index;
      ASSERT_TRUE(triangle.positions ==
                  (Corners{{{index, 0, 0}, {1, 0, 0}, {index * 7919 % kCount + 1, 0, 0}}}));
    }
    EXPECT_EQ(index, kCount);
  }
  EXPECT_THAT(fault(text + "v x"), HasSubstr(":120001:"));
}

TEST_F(Obj, SkippedLinesGiveOneWarningWithACount) {
  EXPECT_EQ(read(fmt::format("My model\n{}l 1 2\nf 1 2 3\np 1\n", kTriangle)).size(), 1U);
  EXPECT_THAT(warnings_.messages,
              ElementsAre(HasSubstr("lines skipped: 3, first at line 1: \"My model\"")));
}

TEST_F(Obj, VertexColoursRunToOneOrTo255) {
  EXPECT_THAT(read("v 0 0 0 1 0 0\nv 1 0 0 0 0.5 0\nv 0 1 0\nf 1 2 3")[0].colors,
              ElementsAre(0x0000FF, 0x008000, DEFAULT_COLOR));
  const Triangle triangle = read("v 0 0 0 1 0 0\nv 1 0 0 0 128 0\nv 0 1 0 0 0 255\nf 1 2 3")[0];
  EXPECT_THAT(triangle.colors, ElementsAre(0x000001, 0x008000, 0xFF0000));
  EXPECT_EQ(materials_[triangle.material].color, kWhite);
}

TEST_F(Obj, UndefinedNormalsGiveWayToTheFaces) {
  const auto normal = [&](std::string_view text) {
    return read(fmt::format("{}vn {}\nf 1//1 2//1 3//1", kTriangle, text))[0].normals[0];
  };
  EXPECT_EQ(normal("0 0 3"), pack_normal(Float4{0, 0, 1, 0}));
  for (const char* text : {"0 0 0", "nan -nan NaN", "-1.#IND00 0 0"})
    EXPECT_EQ(normal(text), 0U) << text;
}

TEST_F(Obj, MaterialsAreReadAsExportersWriteThem) {
  for (const char* mtl :
       {"newmtl a\nKd 0.2 0.2 0.2\n", "\xEF\xBB\xBFnewmtl a\r\n\tkd 0.2\r\nTr 1\r\n",
        "NEWMTL  a \rKd .2 .2 .2 # grey"}) {
    EXPECT_EQ(material(mtl, "mtllib M.MTL \nusemtl  a \n").color, 0x333333U) << mtl;
  }
  EXPECT_EQ(material("newmtl a\nKe 3 2 1").emission, glm::vec3(3, 2, 1));
  EXPECT_EQ(material("newmtl b\nKd 1 0 0\nnewmtl a\n").color, DEFAULT_COLOR);
  EXPECT_THAT(warnings_.messages, testing::IsEmpty());
  EXPECT_THAT(error_of([&] { material("newmtl a\n\nKd 0,5 0,5 0,5"); }),
              HasSubstr("m.mtl:3: \"0,5\""));
}

TEST_F(Obj, LibrariesMayBeSeveralAndHaveSpaces) {
  folder_.write("two words.mtl", "newmtl a\nKd 1 0 0");
  for (const char* names : {"two words.mtl", "m.mtl two\\ words.mtl", "m.mtl \"two words.mtl\""}) {
    EXPECT_EQ(material("", fmt::format("mtllib {}\nusemtl a\n", names)).color, 0x0000FFU) << names;
  }
}

TEST_F(Obj, TexturesAreFoundAsOnTheAuthorsMachine) {
  const Path image = folder_.write("Maps/My Wood.png", "");
  for (const char* name :
       {"Maps/My Wood.png", ".\\maps\\my wood.PNG", R"(-s 2 2 1 C:\Users\me\Maps\My Wood.png)"}) {
    const Material found = material(fmt::format("newmtl z\nKd 1 0 0\nnewmtl a\nmap_Kd {}\n", name));
    EXPECT_TRUE(std::filesystem::equivalent(found.color_map.value_or(TextureMap{}).file, image))
        << name;
    EXPECT_EQ(found.color, kWhite);
  }
}

TEST_F(Obj, WhatIsMissingGivesOneWarningEach) {
  EXPECT_FALSE(material("newmtl a\nmap_Kd gone.png").color_map);
  EXPECT_EQ(material("newmtl b").color, DEFAULT_COLOR);
  EXPECT_EQ(material("", "mtllib gone.mtl\nusemtl a\n").color, DEFAULT_COLOR);
  EXPECT_THAT(warnings_.messages,
              ElementsAre(HasSubstr("textures not found: 1, first \"gone.png\""),
                          HasSubstr("materials not found: 1, first \"a\""),
                          HasSubstr("libraries not found: 1, first \"gone.mtl\"")));
}

TEST_F(Obj, AGentleBendIsSmoothedAndACreaseIsNot) {
  const auto roof = [&](const std::string& height) {
    return read("v -10 0 0\nv -10 0 9\nv 0 " + height + " 0\nv 0 " + height +
                " 9\nv 10 0 0\nv 10 0 9\nf 1 2 4 3\nf 3 4 6 5\n")[0];
  };
  const u32 up = pack_normal(Float4{0, 1, 0, 0});
  EXPECT_THAT(roof("2").normals, ElementsAre(pack_normal(Float4{-2, 10, 0, 0}), testing::_, up));
  EXPECT_THAT(roof("5").normals, testing::Each(pack_normal(Float4{-5, 10, 0, 0})));
  EXPECT_THAT(read(std::string(kCubeObj))[0].normals, testing::Each(0));
}

TEST_F(Obj, BlendersColoursAreLinearAndYieldToTextures) {
  EXPECT_EQ(material("# Blender 4.2.0 MTL File: 'None'\nnewmtl a\nKd 0.8 0.2 0.05\n").color,
            0x3F7CE7U);
  EXPECT_EQ(material("newmtl a\nKd 0.8 0.2 0.05\n").color, 0x0D33CCU);
  folder_.write_png("t.png", 1, [](int, int) { return ~0U; });
  EXPECT_EQ(material("# Blender MTL File\nnewmtl a\nKd 0.8 0.8 0.8\nmap_Kd t.png\n").color, kWhite);
}

TEST_F(Obj, OnlyTheMaterialsInUseAreReadOrWarnedOf) {
  EXPECT_EQ(
      material("newmtl b\nKd many\nbump b.png\nnewmtl a\nKd 1 0 0\nd 0.5\nnewmtl a\nKd 0 1 0\n")
          .color,
      0xFFU);
  EXPECT_THAT(warnings_.messages, ElementsAre(testing::EndsWith("drawn without its transparency")));
}

TEST_F(Obj, EachUdimTileCoversItsOwnSquare) {
  for (const auto& [tile, color] :
       {std::pair(1001, 0xFF0000FF), {1002, 0xFF00FF00}, {1011, 0xFFFF0000}})
    folder_.write_png(fmt::format("t.{}.png", tile), 4,
                      [color = color](int, int) { return color; });
  folder_.write("m.mtl", "newmtl a\nmap_Kd t.<UDIM>.png\n");
  const Path path = folder_.write("a.obj",
                                  "mtllib m.mtl\nusemtl a\nv 0 0 0\nv 8 0 0\nv 8 8 0\nv 0 8 0\nvt "
                                  "0 0\nvt 2 0\nvt 2 2\nvt 0 2\nf 1/1 2/2 3/3 4/4\n");
  build_file(request_for(path, at_resolution(8)), folder_ / "a.octavo", warnings_);
  const Voxels voxels = voxels_of(File::open(folder_ / "a.octavo"));
  ASSERT_EQ(voxels.size(), 64U);
  constexpr std::array<u32, 4> kQuarters = {0x0000FF, 0x00FF00, 0xFF0000, kWhite};
  for (const auto& [key, values] : voxels)
    EXPECT_EQ(values[CHANNEL_COLOR],
              kQuarters.at(static_cast<size_t>(key[0] / 4 + key[1] / 4 * 2)));
}

// Under the small cap, its vertices are regrouped and its normals summed, in several ranges each.
TEST_F(Obj, ScatteredVerticesGiveTheSameTrianglesFromTheDisk) {
  constexpr u32 kSide = 400;
  const auto shuffled = [](u32 index) { return u64{index} * 7919 % (u64{kSide} * kSide); };
  std::vector<std::string> vertices(size_t{kSide} * kSide);
  std::string faces;
  for (u32 index = 0; index < vertices.size(); ++index) {
    vertices[shuffled(index)] =
        fmt::format("v {} {} {:.3f}\nvt {} 0\n", index % kSide, index / kSide,
                    9 * std::sin(index % kSide / 40.0), index);
    if (index % kSide > 0 && index > kSide)
      faces += fmt::format("f {0}/{0} {1}/{1} {2}/{2}\n", shuffled(index) + 1,
                           shuffled(index - 1) + 1, shuffled(index - kSide) + 1);
  }
  const std::string text = fmt::format("{}{}", fmt::join(vertices, ""), faces);
  const std::vector<Triangle> in_ram = read(text);
  const std::vector<Triangle> from_disk = read(text, 0, 4 * kMiB);
  EXPECT_TRUE(std::ranges::equal(in_ram, from_disk, [](const Triangle& a, const Triangle& b) {
    return a.positions == b.positions && a.uvs == b.uvs && a.normals == b.normals;
  }));
  EXPECT_EQ(in_ram.size(), size_t{kSide - 1} * (kSide - 1));
  EXPECT_THAT(warnings_.phases, testing::Contains("regrouping"));
}

}  // namespace
}  // namespace octavo::test
