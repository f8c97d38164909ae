#include "octree/builder/encode/brick.h"
#include "scenes/procedural/builtin.h"

namespace octavo {
namespace {

// The smallest holes are at least this many voxels wide.
constexpr double kFinestHoleVoxels = 3;
constexpr int kMaxLevels = 30;

// A voxel's centre has a base-3 digit on each axis for each level, and lies in a hole if two axes
// have the middle digit on the same level.
class Axes {
 public:
  static constexpr u32 kOutside = ~0U;

  explicit Axes(const Grid& grid) : grid_(grid) {
    while (levels_ < kMaxLevels && 3 * cells_ * kFinestHoleVoxels * grid.voxel_size <= 1) {
      cells_ *= 3;
      ++levels_;
    }
  }

  // Which of the finest cubes along the axis holds the voxel: -1 or their count beyond the sponge.
  [[nodiscard]] std::int64_t cell(int axis, int voxel) const {
    const double position = grid_.origin[axis] + (voxel + 0.5) * grid_.voxel_size;
    return static_cast<std::int64_t>(std::clamp(std::floor(position * cells_), -1.0, cells_));
  }

  // A bit for each level on which all cells from `first` to `last` lie in one middle third.
  [[nodiscard]] u32 middles(std::int64_t first, std::int64_t last) const {
    if (last < 0 || static_cast<double>(first) >= cells_) return kOutside;
    if (first < 0) return 0;
    u32 bits = 0;
    for (int level = levels_ - 1; level >= 0; --level, first /= 3, last /= 3) {
      if (first == last && first % 3 == 1) bits |= 1U << level;
    }
    return bits;
  }

 private:
  const Grid& grid_;
  int levels_ = 0;
  double cells_ = 1;
};

// A bit for each level whose holes hold the place, the coarsest lowest. Outside has the top bit.
u32 holes(u32 x, u32 y, u32 z) { return (x & y) | (y & z) | (x & z) | ((x | y | z) & 1U << 31); }

class Sponge : public ShapeSource {
 public:
  [[nodiscard]] Box bounds() const override { return {glm::dvec3(0), glm::dvec3(1)}; }

  [[nodiscard]] u64 voxel_bound(const Grid& grid, const Cube& cube) const override {
    const Axes axes(grid);
    const auto middles = [&](int axis) {
      return axes.middles(axes.cell(axis, cube.corner[axis]),
                          axes.cell(axis, cube.corner[axis] + cube.size() - 1));
    };
    const auto side = static_cast<u64>(cube.size());
    return holes(middles(0), middles(1), middles(2)) != 0 ? 0 : side * side * side;
  }

  // The voxels are the solid ones that have an open face.
  void fill(const Grid& grid, const Cube& cube, Brick& brick) const override {
    const Axes axes(grid);
    std::array<std::array<u32, Brick::kSize + 2>, 3> middles{};
    for (int axis = 0; axis < 3; ++axis) {
      int voxel = cube.corner[axis] - 1;
      for (u32& bits : middles[static_cast<size_t>(axis)]) {
        const bool is_cut_off = voxel < 0 || voxel >= grid.resolution[axis];
        const std::int64_t cell = axes.cell(axis, voxel++);
        bits = is_cut_off ? Axes::kOutside : axes.middles(cell, cell);
      }
    }
    for (int index = 0; index < Brick::kSize * Brick::kSize * Brick::kSize; ++index) {
      const glm::ivec3 voxel = glm::ivec3(index, index >> 4, index >> 8) & (Brick::kSize - 1);
      const u32* x = &middles[0][static_cast<size_t>(voxel.x) + 1];
      const u32* y = &middles[1][static_cast<size_t>(voxel.y) + 1];
      const u32* z = &middles[2][static_cast<size_t>(voxel.z) + 1];
      if (holes(*x, *y, *z) != 0) continue;
      const std::array beside = {holes(x[1], *y, *z),  holes(x[-1], *y, *z), holes(*x, y[1], *z),
                                 holes(*x, y[-1], *z), holes(*x, *y, z[1]),  holes(*x, *y, z[-1])};
      const u32 all = beside[0] | beside[1] | beside[2] | beside[3] | beside[4] | beside[5];
      if (all == 0) continue;
      const auto outward = [&](size_t face) {
        return static_cast<float>(int{beside[face] != 0} - int{beside[face + 1] != 0});
      };
      brick.add(voxel, {color_of(all), Float4{outward(0), outward(2), outward(4), 0}}, true);
    }
  }

 private:
  // Walls take the colour of their hole's level.
  static Float4 color_of(u32 holes_beside) {
    static constexpr std::array kLevelColors = {
        Float4{0.75F, 0.16F, 0.06F, 1}, Float4{0.85F, 0.45F, 0.08F, 1},
        Float4{0.10F, 0.42F, 0.45F, 1}, Float4{0.10F, 0.20F, 0.45F, 1},
        Float4{0.45F, 0.30F, 0.22F, 1}};
    if (holes_beside >> 31 != 0) return Float4{0.82F, 0.78F, 0.70F, 1};
    return kLevelColors[lowest_bit(holes_beside) % kLevelColors.size()];
  }
};

}  // namespace

std::unique_ptr<Source> make_sponge() { return std::make_unique<Sponge>(); }

}  // namespace octavo
