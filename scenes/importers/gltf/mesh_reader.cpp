#include "scenes/importers/gltf/mesh_reader.h"

#include "octree/base/error.h"
#include "scenes/importers/common/point_list.h"

namespace octavo {
namespace {

constexpr u64 kBatch = u64{3} * 4096;
enum Mode : u64 { kPoints = 0, kTriangles = 4, kStrip, kFan };

// As Triangle::colors has it. A point takes its material's colour, and is never cut away.
u32 vertex_color(const GltfDocument::Values& colors, size_t at, const GltfMaterial& material,
                 bool is_point) {
  const Srgb& srgb = Srgb::tables();
  const glm::vec3 light = colors.width > 0 ? colors.vector(at) : glm::dvec3(1);
  const u32 color = srgb.from_linear(Float4{light.x, light.y, light.z, 0} *
                                     srgb.to_linear(is_point ? material.material.color : kWhite));
  if (is_point || colors.width < 4 || material.vertex_alpha_scale == 0) return color;
  const double alpha = colors.numbers[at * colors.width + 3] * material.vertex_alpha_scale;
  // No alpha is 0, since a clear white would be MeshVertex::kNoColor.
  return color |
         static_cast<u32>(255 - std::lround(alpha > 0 ? std::clamp(alpha * 255, 1.0, 255.0) : 1))
             << 24;
}

}  // namespace

const GltfMesh& GltfMeshReader::mesh_of(const Json& node) {
  const auto [entry, is_new] = read_.try_emplace(
      Json::array({node.at("mesh"), node.value("skin", Json()), node.value("weights", Json())})
          .dump(),
      GltfMesh{{meshes_.block_count(), meshes_.point_block_count()}});
  auto& [blocks, elements] = entry->second;
  if (!is_new) return entry->second;
  const GltfDeformation deformation(document_, nodes_, node);
  for (const Json& primitive : document_.item("meshes", node["mesh"]).at("primitives"))
    elements += read_primitive(primitive, deformation);
  meshes_.flush_faces();
  blocks.block_count = meshes_.block_count() - blocks.first_block;
  blocks.point_block_count = meshes_.point_block_count() - blocks.first_point_block;
  return entry->second;
}

u32 GltfMeshReader::material_of(const Json& primitive) {
  const Json* json = primitive.contains("material")
                         ? &document_.item("materials", primitive["material"])
                         : nullptr;
  // The default is white under vertex colours, and otherwise our grey.
  const bool is_white = json == nullptr && primitive["attributes"].contains("COLOR_0");
  const auto [entry, is_new] =
      material_numbers_.try_emplace({json, is_white}, static_cast<u32>(materials_.size()));
  if (!is_new) return entry->second;
  materials_.push_back(json != nullptr ? read_gltf_material(document_, *json, flaws)
                                       : GltfMaterial{});
  if (is_white) materials_.back().material.color = kWhite;
  meshes_.face_materials.push_back(materials_.back().material);
  return entry->second;
}

// Returns the count of its triangles or points.
u64 GltfMeshReader::read_primitive(const Json& json, const GltfDeformation& deformation) {
  const u64 mode = gltf_count(json, "mode", kTriangles);
  if ((mode != kPoints && (mode < kTriangles || mode > kFan)) ||
      !json.at("attributes").contains("POSITION")) {
    flaws.skipped_primitives.add(json["attributes"].contains("POSITION") ? "one of lines"
                                                                         : "one without positions");
    return 0;
  }
  const u32 material = material_of(json);
  if (materials_[material].is_invisible) return 0;
  const auto primitive = GltfPrimitive::open(document_, json);
  const u64 base = meshes_.vertices.size() / sizeof(MeshVertex);
  const u64 count = primitive->vertex_count();
  if (base + count >= kNoIndex) throw Error("it has over {} vertices", kNoIndex - 1);
  const Part part{json, *primitive, deformation, materials_[material], mode == kPoints};
  for (u64 first = 0; first < count; first += kBatch)
    read_vertices(part, first, std::min(kBatch, count - first));
  if (mode != kPoints) return read_triangles(*primitive, mode, static_cast<u32>(base), material);
  meshes_.add_points(base, count);
  return count;
}

void GltfMeshReader::read_vertices(const Part& part, u64 first, u64 count) {
  const auto read = [&](const std::string& name, size_t least_width) {
    GltfDocument::Values values = part.primitive.attribute(name, first, count);
    if (values.width > 0 && (values.width < least_width || values.count() != count))
      throw Error("the {} of a mesh does not fit its vertices", name);
    part.deformation.morph(part.json, name, first, values);
    return values;
  };
  auto positions = read("POSITION", 3);
  auto directions = read("NORMAL", 3);
  part.deformation.skin(part.primitive, first, positions, directions);
  const auto colors = read("COLOR_0", 3);
  const auto coordinates = read(fmt::format("TEXCOORD_{}", part.material.uv_set), 2);
  std::vector<MeshVertex> vertices(count);
  std::vector<u32> normals(count);
  std::vector<glm::vec2> uvs(count, glm::vec2(0));
  for (size_t at = 0; at < count; ++at) {
    const glm::dvec3 position = vertices[at].position = positions.vector(at);
    if (!part.is_points && !std::isfinite(position.x + position.y + position.z))
      throw Error("a vertex is not finite");
    if (directions.width > 0) normals[at] = normal_or_none(directions.vector(at));
    if (coordinates.width > 0)
      uvs[at] = finite_uv(coordinates.numbers[at * coordinates.width],
                          coordinates.numbers[at * coordinates.width + 1]);
    if (colors.width > 0 || part.is_points)
      vertices[at].colors[0] = vertex_color(colors, at, part.material, part.is_points);
  }
  meshes_.vertices.append(vertices);
  meshes_.normals.append(normals);
  meshes_.uvs.append(uvs);
}

u64 GltfMeshReader::read_triangles(GltfPrimitive& primitive, u64 mode, u32 base, u32 material) {
  const u64 count = primitive.index_count();
  const auto vertex_count = static_cast<double>(primitive.vertex_count());
  std::array<MeshCorner, 3> corners{};
  u64 seen = 0;
  while (seen < count) {
    for (const double index : primitive.indices(seen, std::min(kBatch, count - seen))) {
      if (!(index >= 0 && index < vertex_count))
        throw Error("vertex index {} is out of range: there are {}", index, vertex_count);
      // A fan keeps its first corner, and a strip its last two. Either keeps its winding.
      size_t place = seen % 3;
      if (mode != kTriangles && seen >= 3) {
        corners[mode == kFan ? 1 : (seen + 1) % 2] = corners[2];
        place = 2;
      }
      corners[place].fill(base + static_cast<u32>(index));
      ++seen;
      // Strips are joined by triangles that repeat a corner, which would show as wires.
      const bool is_joint =
          corners[0] == corners[1] || corners[1] == corners[2] || corners[0] == corners[2];
      if (place == 2 && !is_joint) meshes_.add_face(corners, material);
    }
  }
  return mode == kTriangles ? count / 3 : count;
}

}  // namespace octavo
