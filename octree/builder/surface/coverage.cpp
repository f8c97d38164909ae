#include "octree/builder/surface/coverage.h"

#include <bitset>

namespace octavo {
namespace {

constexpr u64 kAllLinked = ~u64{0};
constexpr std::array<u32, 8> kCornerBits = {0, 3, 12, 15, 48, 51, 60, 63};
// Contours are always somewhat larger than what they hold. If it fills this share of them, the
// node is a solid surface, where one child's excess lies over its neighbour.
constexpr float kSolidShare = 0.7F;
// Clutter is thinned to make up for opaque children beside it, but no more than this.
constexpr float kLeastThinning = 0.3F;

u64 grown(u64 mask) {
  return mask | (mask << 1 & 0xEEEEEEEEEEEEEEEE) | (mask >> 1 & 0x7777777777777777) |
         (mask << 4 & 0xFFF0FFF0FFF0FFF0) | (mask >> 4 & 0x0FFF0FFF0FFF0FFF) | mask << 16 |
         mask >> 16;
}

// The 5x5x5 corners of a node's children, joined into groups.
class Lattice {
 public:
  Lattice() {
    for (size_t at = 0; at < parents_.size(); ++at) parents_[at] = static_cast<u8>(at);
  }
  static size_t vertex(u32 child, u32 corner) {
    const auto along = [&](u32 axis) {
      return size_t{child >> 2 * axis & 3} + (corner >> axis & 1);
    };
    return along(0) + 5 * along(1) + 25 * along(2);
  }
  size_t group_of(size_t at) {
    while (parents_[at] != at) at = parents_[at] = parents_[parents_[at]];
    return at;
  }
  void join(size_t a, size_t b) {
    if (!is_blocked[a] && !is_blocked[b]) parents_[group_of(a)] = static_cast<u8>(group_of(b));
  }

  std::bitset<125> is_blocked;

 private:
  std::array<u8, 125> parents_{};
};

u64 node_links(u64 mask, std::span<const Coverage* const> children) {
  std::array<u64, 64> links;
  links.fill(kAllLinked);
  Lattice lattice;
  u64 any_links = 0;
  size_t rank = 0;
  for_each_bit(mask, [&](u32 bit) { any_links |= links[bit] = children[rank++]->links; });
  if (any_links == 0) return 0;
  for_each_bit(mask, [&](u32 bit) {
    for (u32 corner = 0; corner < 8; ++corner) {
      if ((links[bit] >> (8 * corner) & 255) == 0)
        lattice.is_blocked[Lattice::vertex(bit, corner)] = true;
    }
  });
  for (u32 bit = 0; bit < 64; ++bit) {
    u64 free_corners = 0;
    for (u32 corner = 0; corner < 8; ++corner) {
      const size_t vertex = Lattice::vertex(bit, corner);
      if (lattice.is_blocked[vertex]) continue;
      if (const u64 earlier = links[bit] >> (8 * corner) & free_corners; earlier != 0)
        lattice.join(vertex, Lattice::vertex(bit, lowest_bit(earlier)));
      free_corners |= 1U << corner;
    }
  }
  u64 own = 0;
  for (u32 from = 0; from < 8; ++from) {
    const size_t start = Lattice::vertex(kCornerBits[from], from);
    for (u32 to = 0; to < 8 && !lattice.is_blocked[start]; ++to) {
      const size_t end = Lattice::vertex(kCornerBits[to], to);
      own |= u64{lattice.group_of(start) == lattice.group_of(end)} << (8 * from + to);
    }
  }
  return own;
}

// The share of a unit cube about 0 where dot(normal, point) is under `limit`.
double volume_below(const glm::dvec3& normal, double limit) {
  // The formula divides by the components.
  const glm::dvec3 sides = glm::max(glm::abs(normal), 1e-3);
  const double from_corner =
      std::min(limit + glm::dot(sides, glm::dvec3(0.5)), glm::dot(sides, glm::dvec3(1)));
  double sum = 0;
  for (u32 corner = 0; corner < 8; ++corner) {
    const glm::dvec3 steps(corner & 1, corner >> 1 & 1, corner >> 2);
    const double depth = std::max(from_corner - glm::dot(sides, steps), 0.0);
    sum += (count_bits(corner) % 2 == 0 ? 1 : -1) * depth * depth * depth;
  }
  return sum / (6 * sides.x * sides.y * sides.z);
}

// The part of a child's cube that lies in its contour.
struct DrawnShape {
  DrawnShape() = default;
  explicit DrawnShape(const Slab& slab) : normal(slab.normal) {
    const glm::dvec3 direction(normal[0], normal[1], normal[2]);
    volume = static_cast<float>(std::max(
        volume_below(direction, slab.extent.high) - volume_below(direction, slab.extent.low),
        1e-5));
    const float reach = sum_lanes(abs4(normal)) / 2;
    const float thickness =
        std::max(std::min(slab.extent.high, reach) - std::max(slab.extent.low, -reach), 1e-4F);
    const float section = volume / thickness;
    sheet_area = volume / std::min(slab.extent.size(), 2 * reach);
    Float4 shadows{};
    for (size_t axis = 0; axis < 3; ++axis) {
      const float across = std::sqrt(std::max(1 - normal[axis] * normal[axis], 0.0F));
      shadows[axis] =
          std::min(section * std::abs(normal[axis]) + volume / std::sqrt(section) * across, 1.0F);
    }
    area = length3(shadows);
  }

  Float4 normal{};
  float volume = 0;
  float area = 0;
  float sheet_area = 0;  // without its thickness
};

u32 density_byte(float density) {
  const float scaled = std::clamp(density * 256 * (1 + 1.0F / 32), 1.0F, 65535.0F);
  return (std::bit_cast<u32>(scaled) >> 19) - (127 << 4);
}

// The cell's shadow is taken to be that of an ellipsoid about the normal, which is flat if all
// sheets lie along the contour (after Heitz and others, "The SGGX Microflake Distribution", 2015).
u32 coverage_value(const Coverage& coverage, const DrawnShape& shape, float thinning) {
  const Float4 n = shape.normal;
  const float moment = dot3(coverage.squares, n * n) +
                       2 * dot3(coverage.products, n * __builtin_shufflevector(n, n, 1, 2, 0, 3));
  const float flatness = std::clamp(moment / (sum_lanes(coverage.squares) + 1e-30F), 0.0F, 1.0F);
  const float density = length3(coverage.visible) * thinning / shape.volume;
  return density_byte(density * std::sqrt(flatness)) |
         density_byte(density * std::sqrt((1 - flatness) / 2)) << 8 | 1U << 16;
}

}  // namespace

void Shadows::overlap_sides() {
  const Float4 both = min4(fronts, backs);
  visible = min4(max4(visible - both, visible / 2), Float4{1, 1, 1, 0});
  fronts -= both;
  backs -= both;
}

bool Coverage::is_clutter() const {
  return links == kAllLinked &&
         (open_area > 0.2F * area || length3(fronts + backs) < 0.6F * length3(visible));
}

u64 leaf_links(u64 solid) {
  u64 links = 0;
  u64 left = ~solid;
  for (const u32 start : kCornerBits) {
    u64 reached = left & u64{1} << start;
    if (reached == 0) continue;
    for (u64 before = 0; before != reached;) reached = grown(before = reached) & left;
    left &= ~reached;
    u64 corners = 0;
    for (u32 corner = 0; corner < 8; ++corner)
      corners |= (reached >> kCornerBits[corner] & 1) << corner;
    for_each_bit(corners, [&](u32 corner) { links |= corners << (8 * corner); });
  }
  return links;
}

Coverage node_coverage(u64 mask, std::span<const Coverage* const> children, bool are_plain) {
  Coverage whole;
  const auto add_shadows = [&](const Shadows& part) {
    whole.visible += part.visible / 16;
    whole.fronts += part.fronts / 16;
    whole.backs += part.backs / 16;
  };
  for (const Coverage* child : children) {
    whole.squares += child->squares / 16;
    whole.products += child->products / 16;
    whole.area += child->area / 16;
    whole.open_area += child->open_area / 16;
    if (are_plain) add_shadows(*child);
  }
  if (are_plain) {
    whole.overlap_sides();
    return whole;
  }
  // Lane i of entry k is column k along axis i.
  std::array<Shadows, 16> columns{};
  size_t rank = 0;
  for_each_bit(mask, [&](u32 bit) {
    const Coverage& child = *children[rank++];
    const std::array<u32, 3> column = {bit >> 2, (bit & 3) | bit >> 4 << 2, bit & 15};
    for (size_t axis = 0; axis < 3; ++axis) {
      Float4 lane{};
      lane[axis] = 1;
      columns[column[axis]].visible += child.visible * lane;
      columns[column[axis]].fronts += child.fronts * lane;
      columns[column[axis]].backs += child.backs * lane;
    }
  });
  for (Shadows& column : columns) {
    column.overlap_sides();
    add_shadows(column);
  }
  whole.links = node_links(mask, children);
  return whole;
}

DrawnCoverage::DrawnCoverage(std::span<const Coverage* const> children,
                             std::span<const Slab> slabs) {
  std::array<DrawnShape, 64> shapes;
  float sheet_area = 0;
  float drawn_area = 0;
  float loose_area = 0;
  float opaque_area = 0;
  float clutter_area = 0;
  for (size_t rank = 0; rank < children.size(); ++rank) {
    const DrawnShape& shape = shapes[rank] = DrawnShape(slabs[rank]);
    const float own = std::min(length3(children[rank]->visible), shape.area);
    true_area += own;
    sheet_area += shape.sheet_area;
    drawn_area += shape.area;
    if (children[rank]->is_clutter() || children[rank]->open_area > 0) loose_area += own;
    children[rank]->is_clutter() ? clutter_area += own : opaque_area += shape.area;
  }
  // The thickness of a rough solid hides nothing that its neighbours do not.
  if (true_area >= kSolidShare * (loose_area > 0.1F * true_area ? drawn_area : sheet_area)) return;
  const float thinning =
      std::clamp((true_area - opaque_area) / (clutter_area + 1e-30F), kLeastThinning, 1.0F);
  excess_area = std::max(opaque_area + thinning * clutter_area - true_area, 0.0F);
  for (size_t rank = 0; rank < children.size(); ++rank) {
    if (!children[rank]->is_clutter()) continue;
    values[rank] = coverage_value(*children[rank], shapes[rank], thinning);
    has_clutter = true;
  }
}

}  // namespace octavo
