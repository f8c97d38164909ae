#include "scenes/importers/gltf/primitive.h"

#include <draco/compression/decode.h>

#include <numeric>

#include "octree/base/error.h"

namespace octavo {
namespace {

class PlainPrimitive : public GltfPrimitive {
 public:
  PlainPrimitive(GltfDocument& document, const Json& primitive)
      : document_(document), json_(primitive) {}

  [[nodiscard]] u64 vertex_count() const override {
    return document_.count_of(json_["attributes"]["POSITION"]);
  }
  [[nodiscard]] u64 index_count() const override {
    return json_.contains("indices") ? document_.count_of(json_["indices"]) : vertex_count();
  }

  GltfDocument::Values attribute(const std::string& name, u64 first, u64 count) override {
    return json_["attributes"].contains(name)
               ? document_.read(json_["attributes"][name], first, count)
               : GltfDocument::Values{};
  }

  std::vector<double> indices(u64 first, u64 count) override {
    if (json_.contains("indices")) return document_.read(json_["indices"], first, count).numbers;
    std::vector<double> in_order(count);
    std::iota(in_order.begin(), in_order.end(), first);
    return in_order;
  }

 private:
  GltfDocument& document_;
  const Json& json_;
};

class DracoPrimitive : public PlainPrimitive {
 public:
  DracoPrimitive(GltfDocument& document, const Json& primitive, const Json& compression)
      : PlainPrimitive(document, primitive),
        document_(document),
        json_(primitive),
        ids_(compression.at("attributes")) {
    const std::vector<u8> bytes = document.read_view(compression.at("bufferView"));
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
    if (!decoded.ok()) throw Error("a Draco mesh is damaged: {}", decoded.status().error_msg());
    mesh_ = std::move(decoded).value();
  }

  [[nodiscard]] u64 vertex_count() const override { return mesh_->num_points(); }
  [[nodiscard]] u64 index_count() const override { return u64{3} * mesh_->num_faces(); }

  GltfDocument::Values attribute(const std::string& name, u64 first, u64 count) override {
    if (!ids_.contains(name) || !json_["attributes"].contains(name))
      return PlainPrimitive::attribute(name, first, count);
    const draco::PointAttribute* source = mesh_->GetAttributeByUniqueId(ids_[name]);
    if (source == nullptr) throw Error("a Draco mesh lacks its {}", name);
    GltfDocument::Values values{static_cast<size_t>(source->num_components()), {}};
    values.numbers.resize(count * values.width);
    for (u64 at = 0; at < count; ++at)
      source->ConvertValue(source->mapped_index(draco::PointIndex(static_cast<u32>(first + at))),
                           &values.numbers[at * values.width]);
    if (!source->normalized() && source->data_type() != draco::DT_FLOAT32)
      GltfDocument::normalise(document_.item("accessors", json_["attributes"][name]),
                              values.numbers);
    return values;
  }

  std::vector<double> indices(u64 first, u64 count) override {
    std::vector<double> corners(count);
    for (u64 at = first; at < first + count; ++at)
      corners[at - first] = mesh_->face(draco::FaceIndex(static_cast<u32>(at / 3)))[at % 3].value();
    return corners;
  }

 private:
  GltfDocument& document_;
  const Json& json_;
  const Json& ids_;
  std::unique_ptr<draco::Mesh> mesh_;
};

}  // namespace

std::unique_ptr<GltfPrimitive> GltfPrimitive::open(GltfDocument& document, const Json& primitive) {
  if (const Json* compression = GltfDocument::extension(primitive, "KHR_draco_mesh_compression"))
    return std::make_unique<DracoPrimitive>(document, primitive, *compression);
  return std::make_unique<PlainPrimitive>(document, primitive);
}

}  // namespace octavo
