#include "renderer/api/bridge.h"
#include "scenes/importers/common/indexed_mesh.h"
#include "scenes/importers/common/point_list.h"
#include "scenes/inputs.h"

namespace octavo::v1 {
namespace {

BuildRequest request_of(const BuildOptions& options) {
  BuildRequest request;
  request.options.resolution = options.resolution;
  request.options.voxel_size = options.voxel_size;
  if (const auto& bounds = options.bounds)
    request.options.bounds = Box{to_glm((*bounds)[0]), to_glm((*bounds)[1])};
  if (options.up) request.options.up_axis = static_cast<u32>(*options.up);
  if (options.attributes)
    request.options.attributes = static_cast<octavo::Attributes>(*options.attributes);
  request.memory_bytes = options.memory_bytes;
  request.threads = options.threads;
  request.temp_directory = options.temp_directory;
  if (options.columns) request.columns = PointColumns::listed(*options.columns);
  return request;
}

// Calls append(convert(item) for each item of a block), so that no copy is as large as `items`.
template <typename Item, typename Convert, typename Append>
void append_in_blocks(std::span<const Item> items, const Convert& convert, const Append& append) {
  std::vector<decltype(convert(items[0]))> block;
  for (; !items.empty(); items = items.subspan(block.size())) {
    block.resize(std::min(items.size(), Source::kBlockPoints));
    std::transform(items.data(), items.data() + block.size(), block.begin(), convert);
    append(block);
  }
}

u64 vertex_count(const IndexedMesh& mesh) { return mesh.vertices.size() / sizeof(MeshVertex); }

void append_vertices(std::span<const Vertex> vertices, IndexedMesh& mesh) {
  append_in_blocks(
      vertices,
      [](const Vertex& vertex) {
        MeshVertex own{to_glm(vertex.position)};
        if (vertex.color) own.colors[0] = load_value(vertex.color->data());
        return own;
      },
      [&](const auto& block) { mesh.vertices.append(block); });
  append_in_blocks(
      vertices, [](const Vertex& vertex) { return normal_or_none(to_glm(vertex.normal)); },
      [&](const auto& block) { mesh.normals.append(block); });
}

}  // namespace

struct Builder::State {
  State(Path path, const BuildOptions& options, const Listener& listener)
      : output(std::move(path)), reporter(listener), build(request_of(options), output, reporter) {
    meshes->face_materials.resize(1);
    voxels->kind = Point::kExactColor;
    voxels->white = 255;
    voxels->voxel_side = 1;
  }

  Path output;
  ListenerReporter reporter;
  FileBuild build;
  std::unique_ptr<IndexedMesh> meshes = std::make_unique<IndexedMesh>(build.scratch());
  std::unique_ptr<IndexedMesh> points = std::make_unique<IndexedMesh>(build.scratch());
  std::unique_ptr<PointList> voxels = std::make_unique<PointList>(build.scratch(), 1);
};

Builder::Builder(const Path& output, const BuildOptions& options, const Listener& listener)
    : state_(std::make_unique<State>(output, options, listener)) {}
Builder::Builder(Builder&&) noexcept = default;
Builder& Builder::operator=(Builder&&) noexcept = default;
Builder::~Builder() = default;

// Each call gives it back only on success, so no file is built from half of what was meant.
std::unique_ptr<Builder::State> Builder::take_state() {
  if (!state_) throw Error("this builder has finished or failed, and cannot be used again");
  return std::move(state_);
}

void Builder::add_file(const Path& path) {
  auto state = take_state();
  state->build.request.inputs.push_back(path);
  state_ = std::move(state);
}

void Builder::add_mesh(std::span<const Vertex> vertices,
                       std::span<const std::array<u32, 3>> triangles) {
  auto state = take_state();
  IndexedMesh& mesh = *state->meshes;
  const u64 first = vertex_count(mesh);
  if (first + vertices.size() >= kNoIndex)
    throw Error("the meshes have over {} vertices, which is the limit", kNoIndex - 1);
  for (const std::array<u32, 3>& indices : triangles) {
    std::array<MeshCorner, 3> corners{};
    for (size_t corner = 0; corner < 3; ++corner) {
      const u32 index = indices[corner];
      if (index >= vertices.size())
        throw Error("vertex index {} is out of range: there are {}", index, vertices.size());
      const auto& [x, y, z] = vertices[index].position;
      if (!std::isfinite(x + y + z)) throw Error("vertex {} is not finite", index);
      const auto at = static_cast<u32>(first + index);
      corners[corner] = {at, kNoIndex, vertices[index].normal == Vector{} ? kNoIndex : at};
    }
    mesh.add_face(corners, 0);
  }
  append_vertices(vertices, mesh);
  state_ = std::move(state);
}

void Builder::add_points(std::span<const Vertex> points) {
  auto state = take_state();
  append_vertices(points, *state->points);
  state_ = std::move(state);
}

void Builder::add_voxels(std::span<const Voxel> voxels) {
  auto state = take_state();
  append_in_blocks(
      voxels,
      [](const Voxel& voxel) {
        const auto& [x, y, z] = voxel.cell;
        const auto& [red, green, blue] = voxel.color;
        return RawPoint{glm::dvec3(x, y, z) + 0.5, {red, green, blue}, NO_NORMAL};
      },
      [&](const auto& block) { state->voxels->append(block); });
  state_ = std::move(state);
}

Octree Builder::finish() {
  const auto state = take_state();
  state->meshes->flush_faces();
  state->points->add_points(0, vertex_count(*state->points));
  Sources own;
  own.push_back(std::move(state->meshes));
  own.push_back(std::move(state->points));
  own.push_back(std::move(state->voxels));
  std::erase_if(own, [](const auto& source) {
    return source->block_count() + source->point_block_count() == 0;
  });
  state->build.run(std::move(own));
  return Octree(state->output);
}

}  // namespace octavo::v1
