#include <utility>

#include "renderer/api/bridge.h"
#include "scenes/importers/common/indexed_mesh.h"
#include "scenes/importers/common/point_list.h"

namespace octavo::v1 {
namespace {

// Vertices in any of the caller's forms.
struct Vertices {
  size_t count;
  std::function<Vertex(size_t)> at;
};

Vertices vertices_of(std::span<const Vertex> vertices) {
  return {vertices.size(), [vertices](size_t index) { return vertices[index]; }};
}

Vertices vertices_of(const VertexArrays& arrays) {
  const size_t count = arrays.positions.rows;
  for (const auto& [view, name] : {std::pair(arrays.positions, "positions"),
                                   {arrays.colors, "colors"},
                                   {arrays.normals, "normals"}}) {
    check_view(view, name);
    if (view.rows != 0 && view.rows != count)
      throw Error("there are {} {} for {} positions", view.rows, name, count);
  }
  float white = arrays.colors.type == ArrayView::Type::kUint16 ? 65535 : 255;
  if (arrays.colors.type >= ArrayView::Type::kFloat) white = 1;
  return {count, [arrays, white](size_t index) {
            Vertex vertex{from_glm(row_of(arrays.positions, index))};
            if (arrays.normals.rows > 0) vertex.normal = from_glm(row_of(arrays.normals, index));
            if (arrays.colors.rows == 0) return vertex;
            const RawPoint raw{{}, row_of(arrays.colors, index)};
            const u32 color = raw.cooked(Point::kColor, white).value;
            vertex.color = {static_cast<u8>(color), static_cast<u8>(color >> 8),
                            static_cast<u8>(color >> 16)};
            return vertex;
          }};
}

// Calls append(convert(index) for each of a block), so that no copy is as large as the whole.
template <typename Convert, typename Append>
void append_in_blocks(size_t count, const Convert& convert, const Append& append) {
  std::vector<decltype(convert(0))> block;
  for (size_t first = 0; first < count; first += block.size()) {
    block.resize(std::min(count - first, Source::kBlockPoints));
    for (size_t index = 0; index < block.size(); ++index) block[index] = convert(first + index);
    append(block);
  }
}

u64 vertex_count(const IndexedMesh& mesh) { return mesh.vertices.size() / sizeof(MeshVertex); }

void append_vertices(const Vertices& vertices, IndexedMesh& mesh) {
  append_in_blocks(
      vertices.count,
      [&](size_t index) {
        const Vertex vertex = vertices.at(index);
        MeshVertex own{to_glm(vertex.position)};
        if (vertex.color) own.colors[0] = load_value(vertex.color->data());
        return own;
      },
      [&](const auto& block) { mesh.vertices.append(block); });
  append_in_blocks(
      vertices.count,
      [&](size_t index) { return normal_or_none(to_glm(vertices.at(index).normal)); },
      [&](const auto& block) { mesh.normals.append(block); });
}

void append_mesh(const Vertices& vertices, const ArrayView& triangles, IndexedMesh& mesh) {
  check_view(triangles, "triangles");
  const u64 first = vertex_count(mesh);
  if (first + vertices.count >= kNoIndex)
    throw Error("the meshes have over {} vertices, which is the limit", kNoIndex - 1);
  for (size_t triangle = 0; triangle < triangles.rows; ++triangle) {
    const glm::dvec3 indices = row_of(triangles, triangle);
    std::array<MeshCorner, 3> corners{};
    for (size_t corner = 0; corner < 3; ++corner) {
      const double index = indices[static_cast<int>(corner)];
      if (!(index >= 0 && index < static_cast<double>(vertices.count)) ||
          index != std::floor(index))
        throw Error("vertex index {} is out of range: there are {}", index, vertices.count);
      const Vertex vertex = vertices.at(static_cast<size_t>(index));
      const auto& [x, y, z] = vertex.position;
      if (!std::isfinite(x + y + z)) throw Error("vertex {} is not finite", index);
      const u32 at = static_cast<u32>(first) + static_cast<u32>(index);
      corners[corner] = {at, kNoIndex, vertex.normal == Vector{} ? kNoIndex : at};
    }
    mesh.add_face(corners, 0);
  }
  append_vertices(vertices, mesh);
}

// Points or voxels that stay in the caller's arrays.
class ArraySource : public Source {
 public:
  ArraySource(const VertexArrays& arrays, bool has_voxels)
      : vertices_(vertices_of(arrays)), has_voxels_(has_voxels) {}

  [[nodiscard]] size_t point_block_count() const override {
    return divide_up(vertices_.count, kBlockPoints);
  }
  [[nodiscard]] std::optional<double> voxel_size() const override {
    return has_voxels_ ? std::optional(1.0) : std::nullopt;
  }
  void read_points(size_t block, std::vector<Point>& points) const override {
    const size_t end = std::min((block + 1) * kBlockPoints, vertices_.count);
    for (size_t index = block * kBlockPoints; index < end; ++index) {
      const Vertex vertex = vertices_.at(index);
      const glm::dvec3 position = to_glm(vertex.position);
      const u32 color = vertex.color ? load_value(vertex.color->data()) : DEFAULT_COLOR;
      if (!has_voxels_) {
        points.push_back({position, color, normal_or_none(to_glm(vertex.normal)) & kWhite,
                          vertex.color ? Point::kColor : Point::kBare});
        continue;
      }
      if (position != glm::floor(position) || !std::isfinite(position.x + position.y + position.z))
        throw Error("the cell of voxel {} is not three whole numbers", index);
      points.push_back({position + 0.5, color, NO_NORMAL, Point::kExactColor});
    }
  }

 private:
  Vertices vertices_;
  bool has_voxels_;
};

BuildRequest request_of(const BuildOptions& options) {
  Scene scene;
  values_of(options).apply_to(scene);
  return scene.build;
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
  Sources arrays;
};

Builder::Builder(const Path& output, const BuildOptions& options, const Listener& listener) try
    : state_(std::make_unique<State>(output, options, listener)) {
} catch (...) {
  throw_as_public();
}
Builder::Builder(Builder&&) noexcept = default;
Builder& Builder::operator=(Builder&&) noexcept = default;
Builder::~Builder() = default;

// After an exception the state is gone, so no file is built from half of what was meant.
void Builder::change(const std::function<void(State&)>& work) try {
  if (!state_) throw Error("this builder has finished or failed, and cannot be used again");
  work(*state_);
} catch (...) {
  state_.reset();
  throw_as_public();
}

void Builder::add_file(const Path& path) { add_input({path}); }

void Builder::add_input(const SceneInput& input) {
  change([&](State& state) { state.build.request.inputs.push_back(input_of(input)); });
}

void Builder::add_mesh(std::span<const Vertex> vertices,
                       std::span<const std::array<u32, 3>> triangles) {
  const ArrayView indices(triangles.empty() ? nullptr : triangles[0].data(), triangles.size());
  change([&](State& state) { append_mesh(vertices_of(vertices), indices, *state.meshes); });
}

void Builder::add_mesh_arrays(const VertexArrays& vertices, const ArrayView& triangles) {
  change([&](State& state) { append_mesh(vertices_of(vertices), triangles, *state.meshes); });
}

void Builder::add_points(std::span<const Vertex> points) {
  change([&](State& state) { append_vertices(vertices_of(points), *state.points); });
}

void Builder::add_point_arrays(const VertexArrays& points) {
  change(
      [&](State& state) { state.arrays.push_back(std::make_unique<ArraySource>(points, false)); });
}

void Builder::add_voxels(std::span<const Voxel> voxels) {
  const auto convert = [&](size_t index) {
    const auto& [x, y, z] = voxels[index].cell;
    const auto& [red, green, blue] = voxels[index].color;
    return RawPoint{glm::dvec3(x, y, z) + 0.5, {red, green, blue}, NO_NORMAL};
  };
  change([&](State& state) {
    append_in_blocks(voxels.size(), convert,
                     [&](const auto& block) { state.voxels->append(block); });
  });
}

void Builder::add_voxel_arrays(const ArrayView& cells, const ArrayView& colors) {
  change([&](State& state) {
    state.arrays.push_back(std::make_unique<ArraySource>(VertexArrays{cells, colors}, true));
  });
}

Octree Builder::finish() {
  change([](State& state) {
    state.meshes->flush_faces();
    state.points->add_points(0, vertex_count(*state.points));
    Sources own;
    own.push_back(std::move(state.meshes));
    own.push_back(std::move(state.points));
    own.push_back(std::move(state.voxels));
    std::move(state.arrays.begin(), state.arrays.end(), std::back_inserter(own));
    std::erase_if(own, [](const auto& source) {
      return source->block_count() + source->point_block_count() == 0;
    });
    state.build.run(std::move(own));
  });
  return Octree(std::exchange(state_, nullptr)->output);
}

}  // namespace octavo::v1
