#include "octree/format/slab.h"

#include <cmath>
#include <glm/mat3x3.hpp>
#include <glm/matrix.hpp>

#include "octree/format/cells.h"

namespace octavo {
namespace {

using std::int64_t;

int64_t dot(const glm::ivec3& a, const glm::ivec3& b) {
  return int64_t{a.x} * b.x + int64_t{a.y} * b.y + int64_t{a.z} * b.z;
}

// The least-squares plane through the centroids of a node's children.
class PlaneFit {
 public:
  void add_child(u32 bit, u64 mask) {
    const u64 sums = child_sums(mask);
    const auto weight = static_cast<float>(sums >> 48);
    const glm::vec3 point =
        glm::vec3(sums & 0xFFFF, (sums >> 16) & 0xFFFF, (sums >> 32) & 0xFFFF) / weight +
        glm::vec3(4 * child_coordinates(bit)) - 7.5F;
    weight_ += weight;
    sum_ += weight * point;
    products_ += glm::outerProduct(weight * point, point);
  }

  // Each column of the adjugate of the covariance is close to the direction of least spread.
  [[nodiscard]] glm::ivec3 normal() const {
    const glm::vec3 mean = sum_ / weight_;
    // The added spread picks some plane through children that lie on a line.
    const glm::mat3 spread = products_ / weight_ - glm::outerProduct(mean, mean) + glm::mat3(0.01F);
    const glm::mat3 adjugate(glm::cross(spread[1], spread[2]), glm::cross(spread[2], spread[0]),
                             glm::cross(spread[0], spread[1]));
    const int column = largest_axis(glm::vec3(adjugate[0].x, adjugate[1].y, adjugate[2].z));
    glm::vec3 direction = adjugate * adjugate[column];
    direction *=
        (direction.z < 0 ? -1.0F : 1.0F) * SLAB_NORM / glm::dot(glm::abs(direction), glm::vec3(1));

    glm::ivec3 normal(std::lround(direction.x), std::lround(direction.y), 0);
    if (std::abs(normal.x) + std::abs(normal.y) > SLAB_NORM) normal.x -= normal.x > 0 ? 1 : -1;
    if (largest(normal) == SLAB_NORM) normal = -normal;  // only -32 has a code
    normal.z = SLAB_NORM - std::abs(normal.x) - std::abs(normal.y);
    return normal;
  }

 private:
  float weight_ = 0;
  glm::vec3 sum_{0};
  glm::mat3 products_{0};
};

u32 pack_slab(const glm::ivec3& normal, const Reach& reach, int size) {
  const int64_t step = size / 2;
  const int64_t full = int64_t{SLAB_NORM} * step;
  const int64_t low = (std::max(reach.low, -full) + full) / step;
  const int64_t high = (std::min(reach.high, full) + full + step - 1) / step - 1;
  return static_cast<u32>((normal.x + SLAB_NORM) | (normal.y + SLAB_NORM) << SLAB_FIELD_BITS |
                          low << (2 * SLAB_FIELD_BITS) | high << (3 * SLAB_FIELD_BITS));
}

// A child's slab bounds dot(its normal, q), and its cube bounds what the normals differ by.
Reach node_reach(const glm::ivec3& normal, const glm::ivec3& corner, u32 slab, int size) {
  glm::ivec3 own_normal = slab_normal(slab);
  Reach own = slab_reach(slab, size);
  if (dot(own_normal, normal) < 0) {
    own_normal = -own_normal;
    own = {-own.high, -own.low};
  }
  const int64_t centre = dot(normal, corner + size / 2);
  const Reach difference = cube_reach(normal - own_normal, glm::ivec3(-size / 2), size);
  const Reach whole = cube_reach(normal, corner, size);
  return {std::max(whole.low, centre + own.low + difference.low),
          std::min(whole.high, centre + own.high + difference.high)};
}

// Sixteen sums of a normal and a voxel's place in a leaf, which all fit a byte.
using Bytes16 = u8 __attribute__((vector_size(16)));
using Words2 = u64 __attribute__((vector_size(16)));

// Each bit of a byte as a whole byte.
const auto kSpreadBits = [] {
  std::array<u64, 256> spread{};
  for (u32 byte = 0; byte < spread.size(); ++byte) {
    for_each_bit(byte, [&](u32 bit) { spread[byte] |= u64{255} << (8 * bit); });
  }
  return spread;
}();

u8 largest_byte(Bytes16 bytes) {
  u8 most = 0;
  for (int lane = 0; lane < 16; ++lane) most = std::max<u8>(most, bytes[lane]);
  return most;
}

}  // namespace

glm::ivec3 slab_normal(u32 slab) {
  const int x = static_cast<int>(slab_field(slab, 0)) - SLAB_NORM;
  const int y = static_cast<int>(slab_field(slab, 1)) - SLAB_NORM;
  return {x, y, SLAB_NORM - std::abs(x) - std::abs(y)};
}

Reach slab_reach(u32 slab, int size) {
  return {(int64_t{slab_field(slab, 2)} - SLAB_NORM) * (size / 2),
          (int64_t{slab_field(slab, 3)} - SLAB_NORM + 1) * (size / 2)};
}

Reach cube_reach(const glm::ivec3& normal, const glm::ivec3& corner, int size) {
  return {dot(normal, corner) + dot(glm::min(normal, 0), glm::ivec3(size)),
          dot(normal, corner) + dot(glm::max(normal, 0), glm::ivec3(size))};
}

Reach leaf_reach(const glm::ivec3& normal, const glm::ivec3& corner, u64 mask) {
  constexpr Bytes16 kX = {0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3};
  constexpr Bytes16 kY = {0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3};
  Bytes16 layer = kX * static_cast<u8>(normal.x) + kY * static_cast<u8>(normal.y) + 128;
  Bytes16 highest{};
  Bytes16 lowest_inverted{};
  for (int z = 0; z < 4; ++z, mask >>= 16, layer += static_cast<u8>(normal.z)) {
    const auto is_set =
        std::bit_cast<Bytes16>(Words2{kSpreadBits[mask & 255], kSpreadBits[(mask >> 8) & 255]});
    const Bytes16 high = layer & is_set;
    const Bytes16 low = ~layer & is_set;
    highest = high > highest ? high : highest;
    lowest_inverted = low > lowest_inverted ? low : lowest_inverted;
  }
  const Reach first_voxel = cube_reach(normal, corner, 1);
  return {first_voxel.low + 127 - largest_byte(lowest_inverted),
          first_voxel.high + largest_byte(highest) - 128};
}

u32 fit_slab_to_leaves(u64 mask, std::span<const u64> leaves) {
  PlaneFit fit;
  size_t rank = 0;
  for_each_bit(mask, [&](u32 bit) { fit.add_child(bit, leaves[rank++]); });
  const glm::ivec3 normal = fit.normal();
  const Cube centred{glm::ivec3(-cell_size(1) / 2), 1};
  Reach reach;
  rank = 0;
  for_each_bit(mask, [&](u32 bit) {
    reach.add(leaf_reach(normal, centred.child_corner(bit), leaves[rank++]));
  });
  return pack_slab(normal, reach, centred.size());
}

u32 fit_slab_to_nodes(u64 mask, std::span<const u64> children, u32 level) {
  PlaneFit fit;
  size_t rank = 0;
  for_each_bit(mask, [&](u32 bit) { fit.add_child(bit, node_in_page(children, rank++).mask); });
  const glm::ivec3 normal = fit.normal();
  const Cube centred{glm::ivec3(-cell_size(level) / 2), level};
  Reach reach;
  rank = 0;
  for_each_bit(mask, [&](u32 bit) {
    const u32 slab = node_slab(node_in_page(children, rank++));
    reach.add(node_reach(normal, centred.child_corner(bit), slab, centred.child_size()));
  });
  return pack_slab(normal, reach, centred.size());
}

}  // namespace octavo
