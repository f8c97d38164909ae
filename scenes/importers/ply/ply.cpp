#include <utility>

#include "octree/base/error.h"
#include "octree/base/io/companion_file.h"
#include "octree/base/text/tally.h"
#include "octree/base/text/words.h"
#include "scenes/importers/common/importers.h"
#include "scenes/importers/common/indexed_mesh.h"
#include "scenes/importers/common/point_list.h"
#include "scenes/importers/common/record_cloud.h"
#include "scenes/importers/ply/ply_roles.h"

namespace octavo {
namespace {

using Element = PlyHeader::Element;

constexpr size_t kBatch = 4096;

class BinaryCloud : public RecordCloud {
 public:
  BinaryCloud(const Path& path, const PlyHeader& header)
      : RecordCloud(path, header.body_position, header.elements[0].count,
                    header.elements[0].least_bytes()),
        header_(header),
        roles_(header.elements[0]) {
    size_t offset = 0;
    for (const PlyHeader::Property& property : header.elements[0].properties) {
      fields_.emplace_back(offset, property.type);
      offset += size_of(property.type);
    }
  }

  static bool suits(const PlyHeader& header, const Element& vertices) {
    const PlyRoles roles(vertices);
    return header.encoding != PlyHeader::Encoding::kText && &vertices == header.elements.data() &&
           roles.white &&
           std::none_of(vertices.properties.begin(), vertices.properties.end(),
                        [](const auto& property) { return property.count_type; });
  }

  // Inlined throughout, a point stays in registers.
  [[gnu::flatten]] void read_points(size_t block, std::vector<Point>& points) const override {
    for_each_record(
        block, [&, kind = roles_.kind(), white = roles_.white.value_or(1)](const u8* record) {
          const auto value = [&](size_t property) {
            return header_.value_at(record + fields_[property].first, fields_[property].second);
          };
          points.push_back(roles_.point(value).cooked(kind, white));
        });
  }

 private:
  PlyHeader header_;
  PlyRoles roles_;
  std::vector<std::pair<size_t, Scalar>> fields_;
};

std::unique_ptr<Source> read_cloud(const File& file, const PlyHeader& header,
                                   const Element& vertices, Workspace& workspace) {
  const PlyRoles roles(vertices);
  auto cloud = std::make_unique<PointList>(workspace.scratch, 1);
  std::vector<RawPoint> batch;
  for_each_ply_row(file, header, workspace.reporter, [&](const Element& element, PlyRow row) {
    if (&element != &vertices) return;
    batch.push_back(roles.point_in(row));
    if (batch.size() < kBatch) return;
    cloud->append(batch);
    batch.clear();
  });
  cloud->append(batch);
  cloud->kind = roles.kind();
  cloud->white = roles.white.value_or(cloud->color_range().white());
  return cloud;
}

class MeshReader {
 public:
  MeshReader(const Element& vertices, const Element& faces, size_t texture_count, IndexedMesh& mesh)
      : vertex_(vertices),
        face_(faces),
        vertex_count_(vertices.count),
        texture_count_(texture_count),
        mesh_(mesh) {}

  void add_vertex(PlyRow row) {
    const RawPoint raw = vertex_.point_in(row);
    if (!std::isfinite(raw.position.x + raw.position.y + raw.position.z))
      throw Error("a coordinate is not finite");
    MeshVertex& vertex = vertices_.emplace_back(MeshVertex{raw.position});
    if (vertex_.has_color()) {
      vertex.set_color(raw.values);
      vertex_range_.add(raw.values);
      if (!first_color_) first_color_ = raw.values;
      has_vertex_colors_ = has_vertex_colors_ || raw.values != glm::vec3(first_color_->x);
    }
    if (vertex_.normal) normals_.push_back(raw.normal);
    if (has_vertex_uvs()) add_uv(row[vertex_.u.value_or(0)][0], row[vertex_.v.value_or(0)][0]);
    if (vertices_.size() == kBatch) flush();
  }

  void add_face(PlyRow row) {
    const std::span<const double> indices = row[face_.indices.value_or(0)];
    const std::span<const double> uvs =
        face_.corner_uvs && texture_count_ > 0 ? row[*face_.corner_uvs] : std::span<const double>();
    corners_.clear();
    for (const double index : indices) {
      if (!(index >= 0 && index < static_cast<double>(vertex_count_)) || index != std::floor(index))
        throw Error("vertex index {} is out of range: there are {}", index, vertex_count_);
      const auto at = static_cast<u32>(index);
      corners_.push_back({at, has_vertex_uvs() ? at : kNoIndex, vertex_.normal ? at : kNoIndex});
      if (uvs.size() >= 2 * indices.size())
        corners_.back()[1] = add_uv(uvs[2 * corners_.size() - 2], uvs[2 * corners_.size() - 1]);
    }
    if (corners_.size() < 3) return degenerate.add(fmt::format("one with {}", corners_.size()));
    const double texture = face_.texture ? row[*face_.texture][0] : 0;
    const bool is_textured =
        corners_[0][1] != kNoIndex && texture >= 0 && texture < static_cast<double>(texture_count_);
    const u32 color = face_.has_color() && !has_vertex_colors_ ? face_color(face_.point_in(row))
                                                               : MeshVertex::kNoColor;
    mesh_.add_face(corners_, is_textured ? static_cast<u32>(texture) + 1 : 0, color);
    if (uvs_.size() >= kBatch) flush();
  }

  void finish() {
    flush();
    mesh_.flush_faces();
    mesh_.choose_color_reading(vertex_.white.value_or(vertex_range_.white()));
  }

  Tally degenerate;

 private:
  [[nodiscard]] bool has_vertex_uvs() const {
    return vertex_.u && vertex_.v && !face_.corner_uvs && texture_count_ > 0;
  }
  u32 face_color(const RawPoint& raw) {
    face_range_.add(raw.values);
    return raw.cooked(Point::kColor, face_.white.value_or(face_range_.white())).value;
  }

  u32 add_uv(double u, double v) {
    if (uv_count_ == kNoIndex) throw Error("there are over {} texture coordinates", kNoIndex);
    uvs_.push_back(finite_uv(u, v));
    return uv_count_++;
  }

  void flush() {
    mesh_.vertices.append(std::exchange(vertices_, {}));
    mesh_.normals.append(std::exchange(normals_, {}));
    mesh_.uvs.append(std::exchange(uvs_, {}));
  }

  PlyRoles vertex_;
  PlyRoles face_;
  u64 vertex_count_;
  size_t texture_count_;
  IndexedMesh& mesh_;
  std::vector<MeshVertex> vertices_;
  std::vector<u32> normals_;
  std::vector<glm::vec2> uvs_;
  std::vector<MeshCorner> corners_;
  u32 uv_count_ = 0;
  ColorRange vertex_range_;
  ColorRange face_range_;
  std::optional<glm::vec3> first_color_;
  // Beside faces' colours, programs write one white or grey for all vertices.
  bool has_vertex_colors_ = false;
};

std::unique_ptr<Source> read_mesh(const File& file, const PlyHeader& header,
                                  const Element& vertices, const Element& faces,
                                  Workspace& workspace) {
  if (!PlyRoles(faces).indices)
    throw Error("{}: its faces have no vertex_indices, only {}", file.name(), faces.quoted_names());
  if (vertices.count >= kNoIndex)
    throw Error("{} has {} vertices, and the limit is {}", file.name(), vertices.count,
                kNoIndex - 1);
  auto mesh = std::make_unique<IndexedMesh>(workspace.scratch);
  mesh->face_materials.resize(1);
  Tally missing;
  for (const std::string& name : header.textures) {
    Material& material = mesh->face_materials.emplace_back();
    if (const auto path = find_companion(Path(file.name()).parent_path(), name)) {
      material.color = kWhite;
      material.color_map = {*path};
    } else {
      missing.add(quoted_text(name));
    }
  }
  MeshReader reader(vertices, faces, header.textures.size(), *mesh);
  for_each_ply_row(file, header, workspace.reporter, [&](const Element& element, PlyRow row) {
    if (&element == &vertices) reader.add_vertex(row);
    if (&element == &faces) reader.add_face(row);
  });
  reader.finish();
  missing.report(workspace.reporter, file.name(), "textures not found");
  reader.degenerate.report(workspace.reporter, file.name(), "faces with fewer than 3 corners");
  return mesh;
}

}  // namespace

std::unique_ptr<Source> open_ply(const Path& path, Workspace& workspace) {
  const File file = File::open(path);
  const PlyHeader header(file);
  const auto find = [&](std::string_view name) -> const Element* {
    const auto found = std::find_if(
        header.elements.begin(), header.elements.end(),
        [&](const Element& element) { return element.name == name && element.count > 0; });
    return found != header.elements.end() ? &*found : nullptr;
  };
  const Element* vertices = find("vertex");
  if (vertices == nullptr) throw NoGeometry("{} has no vertices", file.name());
  if (!PlyRoles(*vertices).position)
    throw Error("{}: its vertices have no x, y and z, only {}", file.name(),
                vertices->quoted_names());
  if (const Element* faces = find("face"))
    return read_mesh(file, header, *vertices, *faces, workspace);
  if (find("tristrips") != nullptr)
    throw Error("{} has triangle strips, which are not supported in PLY: save it with faces",
                file.name());
  if (BinaryCloud::suits(header, *vertices)) return std::make_unique<BinaryCloud>(path, header);
  return read_cloud(file, header, *vertices, workspace);
}

}  // namespace octavo
