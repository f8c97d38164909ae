#include "octree/builder/encode/filtered.h"

#include <algorithm>
#include <optional>

#include "octree/format/cell_view.h"

namespace octavo {
namespace {

// In children, which are at most a pixel wide when they are drawn. Bricks are most of the nodes, so
// theirs is looser.
constexpr float kBrickTolerance = 0.3F;
constexpr float kCoarseTolerance = 0.15F;
// About 3.5 degrees. Nearer than this, the contours' normals stand in for a node's own.
constexpr Tolerance kCoarseNormalTolerance{60, 60};

bool is_alike(std::span<const Float4> sums, std::span<const Float4> others) {
  const auto mean = [](Float4 sum) { return Srgb::tables().from_linear(sum / sum[3]); };
  return std::ranges::equal(sums, others, {}, mean, mean);
}

// The children that have another above them along an axis, and those that have one below.
std::array<u64, 2> hidden_children(u64 mask, size_t axis) {
  constexpr std::array<u64, 3> kFirstLayers = {0x1111111111111111, 0x000F000F000F000F, 0xFFFF};
  const u32 stride = 1U << (2 * axis);
  const u64 first = kFirstLayers[axis];
  const u64 last = first << (3 * stride);
  std::array<u64, 2> hidden{};
  for (int step = 0; step < 3; ++step) {
    hidden[0] = ((hidden[0] | mask) & ~first) >> stride;
    hidden[1] = ((hidden[1] | mask) & ~last) << stride;
  }
  return hidden;
}

// A column has a gap in it, or surfaces that face both ways.
bool has_layers(u64 mask, const std::array<u64, 2>& hidden, const Shadows& shadows, size_t axis) {
  return (hidden[0] & hidden[1] & ~mask) != 0 ||
         shadows.fronts[axis] + shadows.backs[axis] < 0.5F * shadows.visible[axis];
}

// The children that are not seen from the side of one face of a slab. Where that face has left the
// cell, the outermost layer has too.
u64 hidden_from(const Slab& slab, u64 mask, float face, u64 behind_others) {
  const size_t axis = longest_lane(slab.normal);
  u64 outside = 0;
  for_each_bit(mask, [&](u32 bit) {
    const Float4 centre = child_corner(bit) + Float4{0.5F, 0.5F, 0.5F, 0};
    const float height = centre[axis] + (face - dot3(slab.normal, centre)) / slab.normal[axis];
    outside |= u64{height < 0 || height > 4} << bit;
  });
  return (mask & ~behind_others & ~outside) != 0 ? behind_others | outside : behind_others;
}

// Each child's sides are turned to those of its contour in `surface`, if there is one.
void gather_light(const CellSurface* surface, u64 mask, std::span<const Filtered> children,
                  ChildLight& light) {
  size_t rank = 0;
  for_each_bit(mask, [&](u32 bit) {
    const Filtered& child = children[rank];
    const bool is_turned = surface != nullptr && child.has_backs &&
                           dot3(contour_normal(surface->first_contour(bit)), child.slab.normal) < 0;
    for (size_t kind = 0; kind < light.fronts.size(); ++kind) {
      light.fronts[kind][rank] = is_turned ? child.backs[kind] : child.fronts[kind];
      light.backs[kind][rank] = is_turned ? child.fronts[kind] : child.backs[kind];
    }
    light.has_backs = light.has_backs || child.has_backs;
    light.is_exact = light.is_exact || child.is_exact;
    ++rank;
  });
  light.pad(rank);
  if (surface != nullptr) light.hide_inner_layers(*surface, mask);
}

CellSurface::Input surface_input(u64 mask, u32 level, std::span<const Filtered> children,
                                 std::vector<Patch>& patches, std::vector<PatchInCell>& members) {
  patches.clear();
  members.clear();
  for_each_bit(mask, [&](u32 bit) {
    const Filtered& child = children[patches.size()];
    const Float4 corner = child_corner(bit);
    const float at_corner = dot3(child.slab.normal, corner);
    members.push_back({static_cast<u32>(patches.size()), u64{1} << bit});
    patches.push_back(Patch::of_slab(
        {child.slab.normal,
         {at_corner + child.slab.extent.low / 4, at_corner + child.slab.extent.high / 4}},
        {corner + child.box.low / 4, corner + child.box.high / 4}, child.coverage.area + 1e-6F));
  });
  return {patches, members, Float4{}, mask, 0, level == 1 ? kBrickTolerance : kCoarseTolerance};
}

}  // namespace

void Filtered::take_surface(const CellSurface& surface, u64 mask, const ChildLight& light,
                            size_t light_count) {
  slab = surface.slab;
  box = surface.box;
  backs = fronts;
  if (light_count == 0 || (!light.has_backs && slab.extent.size() < 0.5F)) return;
  const size_t axis = longest_lane(slab.normal);
  const std::array<u64, 2> hidden = hidden_children(mask, axis);
  if (!light.has_backs && !has_layers(mask, hidden, coverage, axis)) return;

  const auto means = fronts;
  const u64 hidden_in_front =
      hidden_from(slab, mask, slab.extent.high, hidden[size_t{slab.normal[axis] < 0}]);
  const u64 hidden_behind =
      hidden_from(slab, mask, slab.extent.low, hidden[size_t{slab.normal[axis] >= 0}]);
  for (size_t kind = 0; kind < light_count; ++kind) {
    const float count = fronts[kind][3];
    fronts[kind] = backs[kind] = Float4{};
    size_t rank = 0;
    for_each_bit(mask, [&](u32 bit) {
      const bool is_turned =
          light.has_backs && dot3(contour_normal(surface.first_contour(bit)), slab.normal) < 0;
      const std::array sides = {light.fronts[kind][rank], light.has_backs
                                                              ? light.backs[kind][rank]
                                                              : light.fronts[kind][rank]};
      if ((hidden_in_front >> bit & 1) == 0) fronts[kind] += sides[size_t{is_turned}];
      if ((hidden_behind >> bit & 1) == 0) backs[kind] += sides[size_t{!is_turned}];
      ++rank;
    });
    fronts[kind] *= count / fronts[kind][3];
    backs[kind] *= count / backs[kind][3];
  }
  has_backs = !is_alike(fronts, backs) || !is_alike(fronts, means);
  if (!has_backs) fronts = backs = means;
}

Filtered encode_node(const Encoding& encoding, u64 mask, u32 level,
                     std::span<const Filtered> children, CellRun& cells) {
  Filtered whole;
  if (encoding.channels == 0) return whole;
  const auto count = static_cast<u32>(children.size());
  thread_local std::vector<Patch> patches;
  thread_local std::vector<PatchInCell> members;
  std::optional<CellSurface::Input> input;
  std::optional<CellSurface> surface;
  if (encoding.has(CHANNEL_SURFACE))
    surface.emplace(input.emplace(surface_input(mask, level, children, patches, members)));

  ChildLight light;
  gather_light(surface ? &*surface : nullptr, mask, children, light);
  ChildSums normal_sums;
  std::array<const Coverage*, 64> coverages{};
  for (size_t rank = 0; rank < count; ++rank) {
    const Filtered& child = children[rank];
    for (size_t kind = 0; kind < whole.fronts.size(); ++kind)
      whole.fronts[kind] += child.fronts[kind];
    whole.normals += aligned_with(whole.normals, normal_sums[rank] = child.normals);
    whole.is_plain = whole.is_plain && child.is_plain;
    coverages[rank] = &child.coverage;
  }
  std::fill_n(&normal_sums[count], 3, Float4{});
  whole.is_exact = light.is_exact;

  CellEncoder encoder(encoding, surface ? &*surface : nullptr, count, cells);
  encoder.add_light(CHANNEL_COLOR, light.fronts[0], light.is_exact);
  if (encoding.has(CHANNEL_NORMAL)) {
    const ChildNormals normals(normal_sums, count);
    if (!surface || normals.error_from(*surface, mask) > kCoarseNormalTolerance.at_most)
      encoder.add_normals(normals, kCoarseNormalTolerance);
  }
  if (encoding.has(CHANNEL_EMISSION)) encoder.add_light(CHANNEL_EMISSION, light.fronts[1], true);
  if (surface) {
    const auto own_coverages = std::span(coverages).first(count);
    const bool is_plain = level == 1 && whole.is_plain;
    whole.coverage = node_coverage(mask, own_coverages, is_plain);
    whole.true_area = 16 * length3(whole.coverage.visible);
    if (!is_plain) {
      thread_local std::vector<Slab> slabs;
      slabs.clear();
      for_each_bit(mask, [&](u32 bit) { slabs.push_back(surface->drawn_slab(bit)); });
      const DrawnCoverage drawn(own_coverages, slabs);
      if (drawn.has_clutter) encoder.add_exact(CHANNEL_COVERAGE, drawn.values);
      whole.excess_area = drawn.excess_area;
    }
    encoder.add_backs(light);
    whole.take_surface(*surface, mask, light, whole.fronts.size());
  }
  encoder.finish();
  return whole;
}

}  // namespace octavo
