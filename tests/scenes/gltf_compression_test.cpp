#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <meshoptimizer.h>

#include "tests/support/meshes.h"
#include "tests/support/temp_folder.h"

namespace octavo::test {
namespace {

constexpr std::array<std::array<float, 3>, 3> kCorners = {{{1, 1, 1}, {7, 2, 3}, {2, 6, 5}}};

// `accessor`, `view` and `primitive` are JSON members that those objects get.
void expect_the_triangle(const std::string& data, std::string_view accessor, std::string_view view,
                         std::string_view primitive) {
  const TempFolder folder;
  folder.write("a.bin", data);
  const Path path = folder.write("a.gltf", fmt::format(R"({{"asset": {{"version": "2.0"}},
      "scenes": [{{"nodes": [0]}}], "nodes": [{{"mesh": 0}}],
      "meshes": [{{"primitives": [{{{}"attributes": {{"POSITION": 0}}}}]}}],
      "accessors": [{{{}"componentType": 5126, "count": 3, "type": "VEC3"}}],
      "bufferViews": [{{{}}}],
      "buffers": [{{"uri": "a.bin", "byteLength": {}}}, {{"byteLength": 36}}]}})",
                                                       primitive, accessor, view, data.size()));
  Warnings warnings;
  const Voxels voxels = voxels_of(build_temporary(
      request_for(path, in_unit_voxels(8)), folder.path(), [](auto) {}, warnings));
  const Voxels expected =
      voxels_of(build(Mesh().add_triangle({1, 1, 1}, {7, 2, 3}, {2, 6, 5}), in_unit_voxels(8)));
  ASSERT_EQ(voxels.size(), expected.size());
  for (const auto& [key, channels] : expected) EXPECT_TRUE(voxels.contains(key));
}

TEST(GltfCompression, MeshoptViewsAreDecoded) {
  std::vector<u8> data(meshopt_encodeVertexBufferBound(3, 12));
  data.resize(meshopt_encodeVertexBuffer(data.data(), data.size(), kCorners.data(), 3, 12));
  expect_the_triangle({data.begin(), data.end()}, R"("bufferView": 0,)",
                      fmt::format(R"("buffer": 1, "byteLength": 36, "byteStride": 12,
        "extensions": {{"EXT_meshopt_compression": {{"buffer": 0, "byteLength": {},
                        "byteStride": 12, "count": 3, "mode": "ATTRIBUTES"}}}})",
                                  data.size()),
                      "");
}

TEST(GltfCompression, DracoMeshesAreDecoded) {
  draco::TriangleSoupMeshBuilder builder;
  builder.Start(1);
  builder.SetAttributeValuesForFace(
      builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32),
      draco::FaceIndex(0), kCorners[0].data(), kCorners[1].data(), kCorners[2].data());
  draco::EncoderBuffer data;
  ASSERT_TRUE(draco::Encoder().EncodeMeshToBuffer(*builder.Finalize(), &data).ok());
  expect_the_triangle({data.data(), data.size()}, "",
                      fmt::format(R"("buffer": 0, "byteLength": {})", data.size()),
                      R"("extensions": {"KHR_draco_mesh_compression":
                           {"bufferView": 0, "attributes": {"POSITION": 0}}},)");
}

}  // namespace
}  // namespace octavo::test
