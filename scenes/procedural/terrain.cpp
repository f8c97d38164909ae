#include <glm/vec4.hpp>

#include "octree/builder/encode/brick.h"
#include "scenes/procedural/builtin.h"
#include "scenes/procedural/terrain_field.h"

namespace octavo {
namespace {

// The field is evaluated at every fourth column, and interpolated between.
constexpr int kLatticeStep = 4;
constexpr int kLatticeSide = Brick::kSize / kLatticeStep + 1;

glm::dvec2 place_of(const Grid& grid, glm::ivec2 column) {
  return glm::dvec2(grid.origin.x, grid.origin.z) + glm::dvec2(column) * grid.voxel_size;
}

// The Y of the surface in voxels.
double surface_of(const Grid& grid, double height) {
  return (std::max(height, terrain::kLakeLevel) - grid.origin.y) / grid.voxel_size;
}

// What is known of the terrain over the footprint of a cube.
struct Plot {
  glm::ivec3 key{-1};  // X, Z and level
  glm::dvec4 grid_key{0};
  double lowest = 0;
  double highest = 0;
  std::array<std::array<terrain::Ground, kLatticeSide>, kLatticeSide> lattice{};

  // Exact for a brick, which lies between its lattice points, and with a margin above that.
  void sample(const Grid& grid, const Cube& cube) {
    const int step = cube.child_size();
    const double spacing = step * grid.voxel_size;
    double low = terrain::kTop;
    double high = -terrain::kTop;
    glm::ivec2 column(cube.corner.x, cube.corner.z);
    for (auto& row : lattice) {
      column.x = cube.corner.x;
      for (terrain::Ground& ground : row) {
        ground =
            terrain::ground_at(place_of(grid, column), cube.level == 1 ? spacing : 2 * spacing);
        low = std::min(low, ground.height);
        high = std::max(high, ground.height);
        column.x += step;
      }
      column.y += step;
    }
    const double margin = cube.level == 1 ? 0 : terrain::height_margin(spacing);
    lowest = surface_of(grid, low - margin);
    highest = surface_of(grid, high + margin);
  }

  [[nodiscard]] bool has_shore(u32 x, u32 z) const {
    const auto [low, high] = std::minmax({lattice[z][x].height, lattice[z][x + 1].height,
                                          lattice[z + 1][x].height, lattice[z + 1][x + 1].height});
    return low < terrain::kLakeLevel && high > terrain::kLakeLevel;
  }

  [[nodiscard]] terrain::Ground at(double x, double z) const {
    const glm::dvec2 place = glm::dvec2(x, z) / double{kLatticeStep};
    const glm::uvec2 cell = glm::min(glm::ivec2(place), kLatticeSide - 2);
    const glm::dvec2 share = place - glm::dvec2(cell);
    const auto mix = [](const terrain::Ground& a, const terrain::Ground& b, double t) {
      return terrain::Ground{glm::mix(a.height, b.height, t), glm::mix(a.slope, b.slope, t),
                             glm::mix(a.mottle, b.mottle, t)};
    };
    const auto row = [&](u32 index) {
      return mix(lattice[index][cell.x], lattice[index][cell.x + 1], share.x);
    };
    return mix(row(cell.y), row(cell.y + 1), share.y);
  }
};

// Cubes above one another share a plot, and are visited close together.
const Plot& plot_under(const Grid& grid, const Cube& cube) {
  thread_local std::vector<Plot> plots(size_t{64} * MAX_ROOT_LEVEL);
  const glm::ivec3 key(cube.corner.x, cube.corner.z, cube.level);
  const glm::dvec4 grid_key(grid.origin, grid.voxel_size);
  const glm::uvec3 cell = cube.corner / cube.size() & 7;
  Plot& plot = plots[(cube.level - 1) * 64 + cell.z * 8 + cell.x];
  if (plot.key != key || plot.grid_key != grid_key) {
    plot.key = key;
    plot.grid_key = grid_key;
    plot.sample(grid, cube);
  }
  return plot;
}

class Terrain : public ShapeSource {
 public:
  [[nodiscard]] Box bounds() const override {
    return {{0, terrain::kLakeLevel, 0}, {terrain::kSide, terrain::kTop, terrain::kSide}};
  }
  [[nodiscard]] bool has_surface() const override { return true; }

  // Slopes stay far below the seven voxels a column that this allows for.
  [[nodiscard]] u64 voxel_bound(const Grid& grid, const Cube& cube) const override {
    const glm::dvec2 low = place_of(grid, {cube.corner.x, cube.corner.z});
    const glm::dvec2 high = low + cube.size() * grid.voxel_size;
    if (std::max(low.x, low.y) > terrain::kSide || std::min(high.x, high.y) < 0) return 0;
    const Plot& plot = plot_under(grid, cube);
    if (plot.highest < cube.corner.y || plot.lowest >= cube.corner.y + cube.size()) return 0;
    const auto side = static_cast<u64>(cube.size());
    return 7 * side * side;
  }

  // A column spans the heights of its four corners, so neighbours always touch.
  void fill(const Grid& grid, const Cube& cube, Brick& brick) const override {
    const Plot& plot = plot_under(grid, cube);
    std::array<std::array<int, Brick::kSize + 1>, Brick::kSize + 1> tops{};
    for (u32 z = 0; z <= Brick::kSize; ++z) {
      for (u32 x = 0; x <= Brick::kSize; ++x) {
        const double top = surface_of(grid, plot.at(x, z).height) - cube.corner.y;
        tops[z][x] = static_cast<int>(std::clamp<double>(top + 1, 0, Brick::kSize + 1)) - 1;
      }
    }
    const auto add_column = [&](u32 x, u32 z) {
      const auto [low, high] =
          std::minmax({tops[z][x], tops[z][x + 1], tops[z + 1][x], tops[z + 1][x + 1]});
      const glm::ivec2 column = glm::ivec2(cube.corner.x, cube.corner.z) + glm::ivec2(x, z);
      const glm::dvec2 place = place_of(grid, column);
      if (high < 0 || low == Brick::kSize || std::min(place.x, place.y) < -grid.voxel_size ||
          std::max(place.x, place.y) > terrain::kSide) {
        return;
      }
      const Fragment fragment = fragment_of(plot.at(x + 0.5, z + 0.5));
      for (int y = std::max(low, 0); y <= std::min(high, Brick::kSize - 1); ++y)
        brick.add(glm::ivec3(x, y, z), fragment, false);
    };
    // Each square between lattice points is a patch, but at a shore each column is.
    for (u32 square = 0; square < 16; ++square) {
      const glm::uvec2 first = glm::uvec2(square % 4, square / 4) * u32{kLatticeStep};
      const bool is_shore = plot.has_shore(square % 4, square / 4);
      for (u32 column = 0; column < kLatticeStep * kLatticeStep; ++column) {
        const glm::uvec2 at = first + glm::uvec2(column % kLatticeStep, column / kLatticeStep);
        add_column(at.x, at.y);
        if (is_shore) brick.end_patch(std::array{patch_of(grid, cube, plot, at, 1)});
      }
      if (!is_shore) brick.end_patch(std::array{patch_of(grid, cube, plot, first, kLatticeStep)});
    }
  }

 private:
  // Between four corners the height is bilinear. It leaves their mean plane by a quarter of its
  // twist at most.
  static Patch patch_of(const Grid& grid, const Cube& cube, const Plot& plot, glm::uvec2 first,
                        u32 side) {
    const auto height = [&](u32 x, u32 z) {
      return static_cast<float>(surface_of(grid, plot.at(first.x + x, first.y + z).height) -
                                cube.corner.y);
    };
    const Float4 heights{height(0, 0), height(side, 0), height(0, side), height(side, side)};
    const auto size = static_cast<float>(side);
    const Float4 normal = unit3(Float4{sum_lanes(heights * Float4{1, -1, 1, -1}), 2 * size,
                                       sum_lanes(heights * Float4{1, 1, -1, -1}), 0});
    const auto [low, high] = std::minmax({heights[0], heights[1], heights[2], heights[3]});
    const Float4 corner = to_float4(glm::vec3(first.x, low, first.y));
    const float middle =
        dot3(normal, corner + Float4{size / 2, sum_lanes(heights) / 4 - low, size / 2, 0});
    const float half = std::abs(sum_lanes(heights * Float4{1, -1, -1, 1})) / 4 * normal[1];
    Patch patch = Patch::of_slab({normal, {middle - half, middle + half}},
                                 {corner, corner + Float4{size, high - low, size, 0}}, size * size);
    patch.is_flat = false;
    return patch;
  }

  static Fragment fragment_of(const terrain::Ground& ground) {
    const glm::vec2 slope = ground.height < terrain::kLakeLevel ? glm::dvec2(0) : ground.slope;
    return {terrain::color_of(ground), Float4{-slope.x, 1, -slope.y, 0}};
  }
};

}  // namespace

std::unique_ptr<Source> make_terrain() { return std::make_unique<Terrain>(); }

}  // namespace octavo
