#include "octree/builder/triangles/triangle_painter.h"

namespace octavo {
namespace {

constexpr Float4 kUnitWeight{0, 0, 0, 1};

// Of 1.7 degrees. Vertex normals that are nearer their face's are not stored.
constexpr float kFlatSine = 0.03F;
// A voxel model's colour prevails over that of other geometry in its cubes.
constexpr float kCubeWeight = 1e4F;
constexpr float kSlowTurn = 0.1F;  // radians a voxel

// Whether it is the face of a cube that whole voxels fill.
bool is_on_lattice(const Triangle& triangle) {
  return std::all_of(triangle.positions.begin(), triangle.positions.end(),
                     [](const glm::dvec3& corner) {
                       return largest(glm::abs(corner - glm::floor(corner + 0.5))) < 0.1;
                     });
}

template <typename Value>
Value blend(const std::array<Value, 3>& values, Float4 weights) {
  return values[0] * weights[0] + values[1] * weights[1] + values[2] * weights[2];
}

template <typename Value>
bool is_uniform(const std::array<Value, 3>& values) {
  return values[0] == values[1] && values[0] == values[2];
}

bool has_vertex_alpha(const Triangle& triangle) {
  return (triangle.colors[0] | triangle.colors[1] | triangle.colors[2]) > kWhite;
}

// A linear function of a voxel's place in its brick, with a lane for each corner of the triangle.
struct Linear {
  Float4 at_first_voxel{};
  std::array<Float4, 3> per_axis{};

  void set_lane(size_t lane, const glm::dvec3& gradient, const glm::dvec3& first_from_zero) {
    at_first_voxel[lane] = static_cast<float>(glm::dot(gradient, first_from_zero));
    for (size_t axis = 0; axis < 3; ++axis) {
      per_axis[axis][lane] = static_cast<float>(gradient[static_cast<int>(axis)]);
    }
  }
  [[nodiscard]] Float4 at(Float4 voxel) const { return at_first_voxel + blend(per_axis, voxel); }
};

// Barycentric weights of a point of the triangle near a voxel's centre: its projection, or if that
// falls outside, the nearest point of the edge that it is farthest beyond. Extrapolating instead
// would read a texture atlas outside the triangle's chart.
class Barycentrics {
 public:
  Barycentrics(const Corners& corners, const glm::dvec3& area_vector, const Cube& cube) {
    const double area_squared = glm::dot(area_vector, area_vector);
    if (area_squared < 1e-24) {
      weights_.at_first_voxel = Float4{1, 1, 1, 0} / 3;
      return;
    }
    for (size_t corner = 0; corner < 3; ++corner) {
      const glm::dvec3& start = corners[(corner + 1) % 3];
      const glm::dvec3 edge = corners[(corner + 2) % 3] - start;
      const glm::dvec3 first_voxel = glm::dvec3(cube.corner) + 0.5 - start;
      const double length_squared = glm::dot(edge, edge);
      weights_.set_lane(corner, glm::cross(area_vector, edge) / area_squared, first_voxel);
      along_edges_.set_lane(corner, edge / length_squared, first_voxel);
      heights_[corner] = std::sqrt(static_cast<float>(area_squared / length_squared));
    }
  }

  [[nodiscard]] Float4 at(Float4 voxel) const {
    const Float4 weights = weights_.at(voxel);
    if (std::min({weights[0], weights[1], weights[2]}) >= 0) return weights;
    const Float4 beyond = -weights * heights_;
    const int corner = largest_axis(glm::vec3(beyond[0], beyond[1], beyond[2]));
    const float along = std::clamp(along_edges_.at(voxel)[corner], 0.0F, 1.0F);
    static constexpr std::array kCorners = {Float4{1, 0, 0, 0}, Float4{0, 1, 0, 0},
                                            Float4{0, 0, 1, 0}, Float4{1, 0, 0, 0},
                                            Float4{0, 1, 0, 0}};
    const auto start = static_cast<size_t>(corner) + 1;
    return kCorners[start] * (1 - along) + kCorners[start + 1] * along;
  }

  /// Cheaper, and as good for values that change slowly.
  [[nodiscard]] Float4 roughly_at(Float4 voxel) const {
    const Float4 weights = weights_.at(voxel);
    const Float4 inside = weights > Float4{} ? weights : Float4{};
    return inside / (sum_lanes(inside) + 1e-30F);
  }

  /// Of the voxel's projection, even outside the triangle.
  [[nodiscard]] Linear blended(const std::array<Float4, 3>& values) const {
    const auto& [per_x, per_y, per_z] = weights_.per_axis;
    return {blend(values, weights_.at_first_voxel),
            {blend(values, per_x), blend(values, per_y), blend(values, per_z)}};
  }

  [[nodiscard]] Float4 per_voxel_along(size_t axis) const { return weights_.per_axis[axis]; }

 private:
  Linear weights_;
  Linear along_edges_;
  Float4 heights_{};
};

// A texture on one triangle, at the mip level whose texels are nearest a voxel in size.
class MappedTexture {
 public:
  MappedTexture(const SurfaceMap& map, const Triangle& triangle, const Barycentrics& barycentrics)
      : texture_(map.texture) {
    if (texture_ == nullptr) return;
    for (size_t corner = 0; corner < 3; ++corner) {
      uvs_[corner] = map.transform * glm::vec3(triangle.uvs[corner], 1);
    }
    const std::array from_first = {glm::vec2(0), uvs_[1] - uvs_[0], uvs_[2] - uvs_[0]};
    for (size_t axis = 0; axis < 3; ++axis)
      per_voxel_[axis] = blend(from_first, barycentrics.per_voxel_along(axis));
    if (texture_->udim_tiles.empty()) level_ = &level_for(*texture_);
  }

  explicit operator bool() const { return texture_ != nullptr; }
  Float4 sample(TextureSampler& sampler, Float4 weights) const {
    const glm::vec2 uv = blend(uvs_, weights);
    return level_ != nullptr ? sampler.sample(*level_, texture_->sampling, uv)
                             : sample_udim(sampler, uv);
  }

 private:
  [[nodiscard]] const MipLevel& level_for(const Texture& texture) const {
    glm::vec2 texels_squared(0);
    for (const glm::vec2& step : per_voxel_) {
      const glm::vec2 change = step * glm::vec2(texture.levels[0].size);
      texels_squared += change * change;
    }
    float footprint_squared = std::max(texels_squared.x, texels_squared.y);
    size_t level = 0;
    for (; footprint_squared >= 2 && level + 1 < texture.levels.size(); ++level)
      footprint_squared /= 4;
    return texture.levels[level];
  }

  // A point on the border of two tiles belongs to the one that holds more of the triangle. Where
  // there is no tile, the surface has no texture.
  Float4 sample_udim(TextureSampler& sampler, glm::vec2 uv) const {
    const glm::vec2 square = glm::floor(glm::mix(uv, (uvs_[0] + uvs_[1] + uvs_[2]) / 3.0F, 1e-3F));
    const float index = square.x + kUdimColumns * square.y;
    const std::vector<Texture>& tiles = texture_->udim_tiles;
    if (square.x >= 0 && square.x < kUdimColumns && index >= 0 &&
        index < static_cast<float>(tiles.size())) {
      const Texture& tile = tiles[static_cast<size_t>(index)];
      if (!tile.levels.empty()) return sampler.sample(level_for(tile), tile.sampling, uv - square);
    }
    return Float4{} + 1;
  }

  const Texture* texture_;
  std::array<glm::vec2, 3> uvs_{};
  std::array<glm::vec2, 3> per_voxel_{};  // along each axis
  const MipLevel* level_ = nullptr;       // unless it has UDIM tiles
};

}  // namespace

// A triangle counts in a voxel by its area, up to one voxel face, so that the many small ones in a
// voxel average as the surface does.
TrianglePainter::TrianglePainter(const Triangle& triangle, const Surface& surface,
                                 const glm::ivec3& resolution, bool has_surface)
    : triangle_(triangle), surface_(surface), raster_(triangle.positions, resolution) {
  const double doubled_area = glm::length(raster_.area_vector());
  weight_ = static_cast<float>(std::clamp(doubled_area / 2, 1e-12, 1.0));
  if (triangle.normals[0] != 0) {
    face_normal_ = unpack_normal(triangle.normals[0]) / 127;
  } else {
    face_normal_ =
        doubled_area > 0 ? to_float4(raster_.area_vector() / doubled_area) : Float4{0, 1, 0, 0};
  }
  if (!has_surface) return;
  if (surface.is_voxel_face && is_on_lattice(triangle)) {
    weight_ = kCubeWeight;
    return;
  }
  const Float4 face = unit3(to_float4(raster_.area_vector())) / 127;
  const bool is_flat =
      triangle.normals[0] == 0 ||
      std::all_of(triangle.normals.begin(), triangle.normals.end(), [&](u32 normal) {
        const Float4 across = cross3(unpack_normal(normal), face);
        return dot3(across, across) < kFlatSine * kFlatSine;
      });
  patches_.emplace(triangle.positions, raster_.area_vector(), is_flat);
}

std::optional<Brick::Paint> TrianglePainter::plain_paint(const Triangle& triangle,
                                                         const Surface& surface) {
  if (surface.is_textured() || triangle.colors != std::array{kWhite, kWhite, kWhite}) return {};
  return Brick::Paint{surface.color, surface.emission};
}

template <typename Add>
void TrianglePainter::for_each_voxel(const Cube& cube, const Add& add) const {
  static constexpr auto kIndexParts = [] {
    std::array<std::array<u32, Brick::kSize>, 3> parts{};
    for (size_t axis = 0; axis < 3; ++axis) {
      for (size_t at = 0; at < Brick::kSize; ++at) {
        parts[axis][at] = Brick::index_part(static_cast<int>(at), static_cast<int>(axis));
      }
    }
    return parts;
  }();
  const glm::uvec3 axes = raster_.axes();
  const u32* u_parts = kIndexParts[axes.x].data();
  const u32* v_parts = kIndexParts[axes.y].data();
  const u32* w_parts = kIndexParts[axes.z].data();
  // Listing the voxels first keeps the unpredictable height of a column out of any branch. A plane
  // crosses at most three cells of a column; a segment can cross all.
  std::array<std::uint16_t, size_t{Brick::kSize} * Brick::kSize * Brick::kSize + 3> indices;
  size_t count = 0;
  raster_.for_each_column(cube, 0, [&](int u, int v, int first_w, int last_w) {
    const u32 column = u_parts[u] | v_parts[v];
    const auto list = [&](int step) {
      indices[count + static_cast<size_t>(step)] =
          static_cast<std::uint16_t>(column | w_parts[(first_w + step) & (Brick::kSize - 1)]);
    };
    list(0);
    list(1);
    list(2);
    for (int step = 3; step <= last_w - first_w; ++step) list(step);
    count += static_cast<size_t>(std::max(last_w - first_w + 1, 0));
  });
  for (size_t voxel = 0; voxel < count; ++voxel) add(u32{indices[voxel]});
}

void TrianglePainter::paint(const Cube& cube, Brick& brick, TextureSampler& sampler) const {
  const std::span<const Patch> patches = patches_ ? patches_->in(cube) : std::span<const Patch>();
  if (patches_) brick.begin_patch(patches[0]);
  add_voxels(cube, brick, sampler);
  brick.end_patch(patches);
}

void TrianglePainter::add_voxels(const Cube& cube, Brick& brick, TextureSampler& sampler) const {
  const bool has_cutouts = surface_.alpha_map.texture != nullptr || surface_.color_map_cuts_out() ||
                           has_vertex_alpha(triangle_);
  if (has_cutouts || (brick.sums_normals() && !is_uniform(triangle_.normals)) ||
      (brick.sums_colors() && (surface_.is_textured() || !is_uniform(triangle_.colors)))) {
    return paint_varying(cube, brick, sampler);
  }
  const Float4 normal = face_normal_ * weight_;
  if (brick.sums_colors()) {
    const Srgb& srgb = Srgb::tables();
    const Float4 color = srgb.to_linear(surface_.color) * srgb.to_linear(triangle_.colors[0]);
    const Fragment fragment{(color + kUnitWeight) * weight_, normal,
                            (srgb.to_linear(surface_.emission) + kUnitWeight) * weight_};
    const bool is_exact = triangle_.colors[0] == kWhite || surface_.is_voxel_face;
    for_each_voxel(cube, [&](u32 index) { brick.add(index, fragment, is_exact); });
  } else if (brick.sums_normals()) {
    for_each_voxel(cube, [&](u32 index) {
      brick.set(index);
      brick.add_normal(index, normal);
    });
  } else {
    for_each_voxel(cube, [&](u32 index) { brick.set(index); });
  }
}

void TrianglePainter::paint_varying(const Cube& cube, Brick& brick, TextureSampler& sampler) const {
  const Srgb& srgb = Srgb::tables();
  const Barycentrics barycentrics(triangle_.positions, raster_.area_vector(), cube);
  const MappedTexture color_map(surface_.color_map, triangle_, barycentrics);
  const MappedTexture emission_map(surface_.emission_map, triangle_, barycentrics);
  const MappedTexture alpha_map(surface_.alpha_map, triangle_, barycentrics);
  const bool color_map_cuts_out = surface_.color_map_cuts_out();
  const bool is_exact = plain_paint(triangle_, surface_).has_value();

  std::array<Float4, 3> colors{};
  std::array<Float4, 3> normals{};
  Float4 transparencies{};
  for (size_t corner = 0; corner < 3; ++corner) {
    transparencies[corner] = static_cast<float>(triangle_.colors[corner] >> 24) / 255;
    const Float4 color = srgb.to_linear(surface_.color) * srgb.to_linear(triangle_.colors[corner]);
    colors[corner] = (color + kUnitWeight) * weight_;
    normals[corner] =
        triangle_.normals[0] == 0 ? face_normal_ : unpack_normal(triangle_.normals[corner]) / 127;
    normals[corner] *= weight_;
  }
  if (is_exact && !brick.sums_colors()) {
    // Where normals turn slowly, going on past the triangle's edge does no harm, and is faster.
    const Linear normal = barycentrics.blended(normals);
    const auto& [per_x, per_y, per_z] = normal.per_axis;
    if (sum_lanes(per_x * per_x + per_y * per_y + per_z * per_z) <
        kSlowTurn * kSlowTurn * weight_ * weight_) {
      return for_each_voxel(cube, [&](u32 index) {
        brick.set(index);
        brick.add_normal(index, normal.at(Brick::coordinates_of(index)));
      });
    }
    return for_each_voxel(cube, [&](u32 index) {
      brick.set(index);
      brick.add_normal(index,
                       blend(normals, barycentrics.roughly_at(Brick::coordinates_of(index))));
    });
  }
  const Float4 emission = (srgb.to_linear(surface_.emission) + kUnitWeight) * weight_;

  for_each_voxel(cube, [&](u32 index) {
    const Float4 voxel = Brick::coordinates_of(index);
    const Float4 weights = is_exact ? barycentrics.roughly_at(voxel) : barycentrics.at(voxel);
    float alpha = 1 - dot3(transparencies, weights);
    if (alpha_map) alpha *= alpha_map.sample(sampler, weights)[3];
    Float4 color = blend(colors, weights);
    if (color_map) {
      Float4 texel = color_map.sample(sampler, weights);
      if (color_map_cuts_out) alpha *= texel[3];
      texel[3] = 1;
      color *= texel;
    }
    if (alpha < surface_.alpha_cutoff) return;
    brick.add(index,
              {color, blend(normals, weights),
               emission_map ? emission * emission_map.sample(sampler, weights) : emission},
              is_exact);
  });
}

}  // namespace octavo
