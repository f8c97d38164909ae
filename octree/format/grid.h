#pragma once

#include <array>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/vec3.hpp>
#include <glm/vector_relational.hpp>
#include <limits>

#include "kernels/shared/attributes.h"

namespace octavo {

constexpr u32 kMaxResolution = 4U << (2 * MAX_ROOT_LEVEL);

template <typename Vector>
auto largest(const Vector& v) {
  return std::max(v.x, std::max(v.y, v.z));
}
template <typename Vector>
int largest_axis(const Vector& v) {
  if (v.x >= v.y && v.x >= v.z) return 0;
  return v.y >= v.z ? 1 : 2;
}

/// Empty until something is added.
struct Box {
  glm::dvec3 low{std::numeric_limits<double>::infinity()};
  glm::dvec3 high{-std::numeric_limits<double>::infinity()};

  [[nodiscard]] bool is_empty() const { return low.x > high.x; }
  [[nodiscard]] glm::dvec3 extent() const { return high - low; }
  [[nodiscard]] glm::dvec3 centre() const { return low + extent() / 2.0; }
  /// Its faces included. A NaN is in no box.
  [[nodiscard]] bool contains(const glm::dvec3& point) const {
    return point.x >= low.x && point.y >= low.y && point.z >= low.z && point.x <= high.x &&
           point.y <= high.y && point.z <= high.z;
  }
  [[nodiscard]] glm::dvec3 corner(int index) const {
    return glm::mix(low, high, glm::bvec3(index & 1, index & 2, index & 4));
  }
  /// Calls visit(corners) for the two triangles of each face, which wind anticlockwise from
  /// outside.
  template <typename Visit>
  void for_each_triangle(const Visit& visit) const {
    for (const auto& [a, b, c, d] : {std::array{0, 2, 3, 1},
                                     {4, 5, 7, 6},
                                     {0, 1, 5, 4},
                                     {2, 6, 7, 3},
                                     {0, 4, 6, 2},
                                     {1, 3, 7, 5}}) {
      visit(std::array{corner(a), corner(b), corner(c)});
      visit(std::array{corner(a), corner(c), corner(d)});
    }
  }
  void add(const glm::dvec3& point) { add(Box{point, point}); }
  void add(const Box& other) {
    low = glm::min(low, other.low);
    high = glm::max(high, other.high);
  }
};

constexpr int cell_size(u32 level) { return 4 << (2 * level); }

inline glm::ivec3 child_coordinates(u32 bit) { return {bit & 3, (bit >> 2) & 3, bit >> 4}; }
inline u32 child_bit(const glm::ivec3& at) { return static_cast<u32>(at.x + 4 * at.y + 16 * at.z); }
inline u32 lowest_bit(u64 mask) { return static_cast<u32>(std::countr_zero(mask)); }

/// Calls visit(bit) for each set bit, lowest first.
template <typename Visit>
void for_each_bit(u64 mask, const Visit& visit) {
  for (; mask != 0; mask &= mask - 1) visit(lowest_bit(mask));
}

/// The sums of x, y, z and 1 over the set bits of a mask, in 16 bits each.
inline u64 child_sums(u64 mask) {
  const auto sum = [mask](u64 odd, u64 upper) {
    return count_bits(mask & odd) + u64{2} * count_bits(mask & upper);
  };
  return sum(0xAAAAAAAAAAAAAAAA, 0xCCCCCCCCCCCCCCCC) |
         sum(0xF0F0F0F0F0F0F0F0, 0xFF00FF00FF00FF00) << 16 |
         sum(0xFFFF0000FFFF0000, 0xFFFFFFFF00000000) << 32 | u64{count_bits(mask)} << 48;
}

/// A place in the tree, in voxels.
struct Cube {
  glm::ivec3 corner{0};
  u32 level = 0;

  [[nodiscard]] int size() const { return cell_size(level); }
  [[nodiscard]] int child_size() const { return size() / 4; }
  [[nodiscard]] glm::ivec3 child_corner(u32 bit) const {
    return corner + child_coordinates(bit) * child_size();
  }
  [[nodiscard]] Cube child(u32 bit) const { return {child_corner(bit), level - 1}; }
};

/// Where the voxels lie, in the input's units.
struct Grid {
  glm::dvec3 origin{0};
  double voxel_size = 1;
  glm::ivec3 resolution{1};

  [[nodiscard]] glm::dvec3 to_voxels(const glm::dvec3& point) const {
    return (point - origin) / voxel_size;
  }
  [[nodiscard]] glm::dvec3 to_world(const glm::dvec3& voxels) const {
    return origin + voxels * voxel_size;
  }
  [[nodiscard]] Box box() const { return {origin, to_world(resolution)}; }
  /// The children of `cube` that are not wholly beyond the grid.
  [[nodiscard]] u64 children_inside(const Cube& cube) const {
    u64 mask = 0;
    for (u32 bit = 0; bit < 64; ++bit) {
      mask |= u64{glm::all(glm::lessThan(cube.child_corner(bit), resolution))} << bit;
    }
    return mask;
  }
  /// The root is never a leaf.
  [[nodiscard]] Cube root() const {
    Cube root{glm::ivec3(0), 1};
    while (root.size() < largest(resolution)) ++root.level;
    return root;
  }
};

}  // namespace octavo
