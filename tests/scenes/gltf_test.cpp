#include "octree/base/text/json.h"
#include "tests/scenes/formats_fixture.h"

namespace octavo::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// It starts as one node with a red square from 0.5 to 3.5, as a strip.
class Gltf : public Formats {
 protected:
  void SetUp() override {
    primitive()["attributes"]["POSITION"] =
        add_accessor("VEC3", 4, {.5, .5, .5, 3.5, .5, .5, .5, 3.5, .5, 3.5, 3.5, .5});
  }

  size_t add_accessor(const char* type, size_t count, const std::vector<float>& values) {
    const size_t index = json_["accessors"].size();
    json_["accessors"].push_back(
        {{"bufferView", index}, {"componentType", 5126}, {"count", count}, {"type", type}});
    json_["bufferViews"].push_back(
        {{"buffer", 0}, {"byteOffset", buffer_.size()}, {"byteLength", 4 * values.size()}});
    for (const float value : values) buffer_ += packed(value);
    return index;
  }
  Json& primitive() { return json_["meshes"][0]["primitives"][0]; }
  Json& material() { return json_["materials"][0]; }
  void set(const char* key, std::string_view text) { json_[key] = Json::parse(text); }

  Path write() {
    folder_.write("a b.bin", buffer_);
    return folder_.write("a.gltf", json_.dump());
  }
  Colors voxels() { return colors_of(write(), in_unit_voxels(8)); }

  static Colors block(const glm::ivec3& corner, int width = 4, int height = 4) {
    Colors colors;
    for (int index = 0; index < width * height; ++index)
      colors[{corner.x + index % width, corner.y + index / width, corner.z}] = kRed;
    return colors;
  }

  std::string buffer_;
  Json json_ = Json::parse(R"({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}],
      "nodes": [{"mesh": 0}], "buffers": [{"uri": "a%20b.bin"}],
      "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}}],
      "meshes": [{"primitives": [{"mode": 5, "material": 0}]}]})");
};

TEST_F(Gltf, NodesPlaceEachVisibleInstance) {
  set("nodes", R"([{"mesh": 0, "translation": [0, 0, 2], "children": [1, 2]},
                   {"mesh": 0, "translation": [4, 0, 5]},
                   {"children": [3], "extensions": {"KHR_node_visibility": {"visible": false}}},
                   {"mesh": 0, "translation": [0, 4, 0]}])");
  Colors expected = block({0, 0, 2});
  expected.merge(block({4, 0, 7}));
  EXPECT_EQ(voxels(), expected);
  EXPECT_THAT(warnings_.messages, testing::IsEmpty());
}

TEST_F(Gltf, ThousandsOfSmallInstancesShareBlocks) {
  constexpr int kSide = 100;
  for (int index = 1; index < kSide * kSide; ++index) {
    json_["nodes"].push_back(
        {{"mesh", 0}, {"translation", {index % kSide * 4, index / kSide * 4, 0}}});
    json_["nodes"][0]["children"].push_back(index);
  }
  EXPECT_TRUE(colors_of(write(), in_unit_voxels(4 * kSide)) ==
              block({0, 0, 0}, 4 * kSide, 4 * kSide));
  Workspace workspace({{}, {}}, folder_.path(), warnings_);
  EXPECT_EQ(open_inputs(request_for(write()), workspace).block_count(), 5U);
}

TEST_F(Gltf, ASkinMovesTheVerticesInPlaceOfTheirNode) {
  primitive()["attributes"]["JOINTS_0"] =
      add_accessor("VEC4", 4, {0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0});
  // The upper edge is half on each joint, with weights that do not add up to 1.
  primitive()["attributes"]["WEIGHTS_0"] =
      add_accessor("VEC4", 4, {1, 0, 0, 0, 1, 0, 0, 0, 2, 2, 0, 0, 2, 2, 0, 0});
  std::vector<float> inverses(32);
  for (size_t at = 0; at < inverses.size(); ++at)
    inverses[at] = at % 16 == 14 ? -1.F : static_cast<float>(at % 16 % 5 == 0);
  json_["skins"] = {
      {{"joints", {1, 2}}, {"inverseBindMatrices", add_accessor("MAT4", 2, inverses)}}};
  set("nodes", R"([{"mesh": 0, "skin": 0, "scale": [0.01, 0.01, 0.01]},
                   {"translation": [2, 0, 4], "children": [2]}, {"translation": [0, 4, 0]}])");
  EXPECT_EQ(voxels(), block({2, 0, 3}, 4, 6));
}

TEST_F(Gltf, MorphTargetsHaveTheWeightsOfTheNodeOrElseOfTheMesh) {
  primitive()["targets"] = {
      {{"POSITION", add_accessor("VEC3", 4, {0, 0, 0, 0, 0, 0, 0, 4, 0, 0, 4, 0})}}};
  json_["meshes"][0]["weights"] = {0.5};
  set("nodes",
      R"([{"mesh": 0, "children": [1]}, {"mesh": 0, "weights": [1], "translation": [0, 0, 1]}])");
  Colors expected = block({0, 0, 0}, 4, 6);
  expected.merge(block({0, 0, 1}, 4, 8));
  EXPECT_EQ(voxels(), expected);
}

TEST_F(Gltf, VertexAlphaCutsUnlessTheMaterialIsOpaque) {
  primitive()["attributes"]["COLOR_0"] =
      add_accessor("VEC4", 4, {1, 1, 1, 1, 1, 1, 1, 0, 1, 1, 1, 1, 1, 1, 1, 0});
  EXPECT_EQ(voxels(), block({0, 0, 0}));
  material()["alphaMode"] = "MASK";
  material()["alphaCutoff"] = 0.6;
  EXPECT_EQ(voxels(), block({0, 0, 0}, 2));
  material()["alphaCutoff"] = 0.2;
  EXPECT_EQ(voxels(), block({0, 0, 0}, 3));
}

TEST_F(Gltf, AnUnlitMaterialDoesNotGlow) {
  material()["emissiveFactor"] = {1, 1, 1};
  EXPECT_EQ(OctreeFile(built(request_for(write(), at_resolution(4)))).header().emission_scale, 1);
  material()["extensions"]["KHR_materials_unlit"] = Json::object();
  EXPECT_EQ(OctreeFile(built(request_for(write(), at_resolution(4)))).header().emission_scale, 0);
}

TEST_F(Gltf, WhatIsNotReadGetsOneWarning) {
  material()["normalTexture"] = {{"index", 0}};
  material()["extensions"]["KHR_materials_transmission"] = Json::object();
  json_["extensions"]["KHR_lights_punctual"] = Json::object();
  EXPECT_EQ(voxels(), block({0, 0, 0}));
  EXPECT_THAT(
      warnings_.messages,
      ElementsAre(HasSubstr(R"(without its "KHR_materials_transmission", lights, normal maps)")));
}

TEST_F(Gltf, ATextureMayComeThroughTheExtensionForWebp) {
  folder_.write_png("told by its content.webp", 1, [](int, int) { return 0xFF000000 | kRed; });
  set("extensionsRequired", R"(["EXT_texture_webp"])");
  set("images", R"([{"uri": "told by its content.webp"}])");
  set("textures", R"([{"extensions": {"EXT_texture_webp": {"source": 0}}}])");
  material() = Json::parse(R"({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}})");
  EXPECT_EQ(voxels(), block({0, 0, 0}));
}

TEST_F(Gltf, FaultsNameTheFileAndTheCause) {
  const auto expect_fault = [&](const char* cause) {
    EXPECT_THAT(error_of([&] { voxels(); }), testing::AllOf(HasSubstr("a.gltf"), HasSubstr(cause)));
  };
  primitive()["attributes"]["JOINTS_0"] = primitive()["attributes"]["WEIGHTS_0"] =
      add_accessor("VEC4", 4, std::vector<float>(16, 1));
  set("skins", R"([{"joints": [0]}])");
  set("nodes", R"([{"mesh": 0, "skin": 0}])");
  expect_fault("joint 1 is out of range");
  set("nodes", R"([{"mesh": 0, "children": [1]}, {"children": [0]}])");
  expect_fault("ancestor");
  set("extensionsRequired", R"(["EXT_unheard_of"])");
  expect_fault("EXT_unheard_of");
}

TEST_F(Gltf, TheCapThatARefusalNamesIsEnoughForEveryInput) {
  BuildRequest request;
  request.options.resolution = 4;
  request.memory_bytes = 128 * kMiB;
  for (const size_t count : {600'000U, 800'000U}) {
    json_["extras"] = std::vector<int>(count);
    request.inputs.emplace_back(folder_ / fmt::format("{}.gltf", count));
    std::filesystem::rename(write(), request.inputs.back().name);
  }
  folder_.write("atlas.pgm", "P5 4096 4096 255 " + std::string(size_t{4096} * 4096, 'x'));
  folder_.write("b.mtl", "newmtl a\nmap_Kd atlas.pgm\n");
  request.inputs.emplace_back(
      folder_.write("b.obj", "mtllib b.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"));
  const std::string message = error_of([&] { built(request); });
  ASSERT_THAT(message, testing::ContainsRegex("use --memory [0-9]+M"));
  request.memory_bytes = std::stoull(message.substr(message.rfind("--memory") + 9)) * kMiB;
  EXPECT_EQ(error_of([&] { built(request); }), "no error");
}

}  // namespace
}  // namespace octavo::test
