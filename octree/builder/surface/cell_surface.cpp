#include "octree/builder/surface/cell_surface.h"

#include "octree/format/cell_view.h"

namespace octavo {
namespace {

constexpr float kLeafFace = 16;
// Clipping a child's triangles cannot gain more than this.
constexpr float kThinEnough = 0.02F;
// Clipping seldom makes a slab thinner than this share of its bound.
constexpr float kMostGain = 0.5F;

// The members of one octant, and of one child.
std::vector<PatchInCell>& members_for(float size) {
  thread_local std::array<std::vector<PatchInCell>, 2> lists;
  return lists[size_t{size < 2}];
}

u32 lowest_corner_bit(u32 octant) { return lowest_bit(octant_corners(1U << octant)); }

}  // namespace

CellSurface::CellSurface(const Input& input)
    : input_(input), mask_(input.mask), fitter_(input.patches) {
  const Part all{Bounds::cube(input.corner, 4), mask_, input.members};
  for (const PatchInCell& member : input.members) box.add(input.patches[member.patch].box);
  for_each_bit(input.cubes,
               [&](u32 bit) { box.add(Bounds::cube(input.corner + child_corner(bit), 1)); });
  box = box.within(all.box);
  const bool is_whole = fit(all, input.tolerance, slab);
  if (input.cubes != 0) {
    slab.normal = Float4{};
    slab.normal[longest_lane(Float4{4, 4, 4, 0} - box.half())] = 1;
    slab.extent = box.along(slab.normal);
  }
  if (is_whole && pairs_ == 0) {
    contour = entries_[0].first;
  } else {
    contour = pack_contour(slab, all.box);
    contour |= (is_whole ? SURFACE_PAIR : SURFACE_SPLIT) << CONTOUR_FLAG_SHIFT;
    if (is_whole) {
      words_[word_count_++] = entries_[0].first;
      words_[word_count_++] = entries_[0].second;
    } else {
      split();
    }
  }
  coverage.overlap_sides();
  const float at_corner = dot3(slab.normal, input.corner);
  slab.extent = {slab.extent.low - at_corner, slab.extent.high - at_corner};
  box = {box.low - input.corner, box.high - input.corner};
}

bool CellSurface::fit(const Part& part, float tolerance, Slab& whole) {
  const float size = 2 * part.box.half()[0];
  PartFit found;
  if ((part.children & input_.cubes) != 0) {
    if ((part.children & ~input_.cubes) != 0) return false;
    found.kind = PartFit::Kind::kCubes;
  } else {
    found = fitter_.bound(part, size == 4 ? input_.hint : nullptr, tolerance);
    whole = found.first;
    // A bound far over the tolerance is only worth refining if it is of a crease.
    const bool may_gain = size == 1 || found.error * kMostGain < tolerance ||
                          part.members.size() <= 4 || dot3(found.winding, found.winding) < 0.9F;
    if (found.needs_cut ||
        (may_gain && found.error > (size == 1 ? std::max(kThinEnough, tolerance / 2) : tolerance)))
      fitter_.refine(part, input_.tolerance, found, whole);
    if (size > 1 && found.error > tolerance) return false;
  }
  keep(part, found);
  return true;
}

void CellSurface::keep(const Part& part, const PartFit& found) {
  const Float4 at = part.box.low - input_.corner;
  const auto bit = static_cast<u32>(at[0] + 4 * at[1] + 16 * at[2]);
  const auto count = static_cast<float>(count_bits(part.children));
  Entry& entry = entries_[bit];
  if (found.kind == PartFit::Kind::kCubes) {
    entry.first = CONTOUR_OF_CUBES;
    for (const Float4 axis : {Float4{1, 0, 0, 0}, Float4{0, 1, 0, 0}, Float4{0, 0, 1, 0}})
      coverage.add_sheet(axis, count / kLeafFace / 2, axis, false);
    return;
  }
  entry.first = pack_contour(found.first, part.box, found.flags[0]);
  if (found.kind != PartFit::Kind::kSingle) {
    entry.second = pack_contour(found.second, part.box, found.flags[1]);
    pairs_ |= u64{1} << bit;
  }

  if (found.kind == PartFit::Kind::kCrease) {
    coverage.add_sheet(found.first.normal, found.areas[0] / kLeafFace, found.first.normal, false);
    coverage.add_sheet(found.second.normal, found.areas[1] / kLeafFace, found.second.normal, false);
  } else if (found.kind == PartFit::Kind::kRim) {
    const float area = found.areas[0] / kLeafFace;
    const float edge_on =
        std::min(found.first.extent.size() / std::max(found.second.extent.size(), 0.05F), 1.0F);
    coverage.add_sheet(found.first.normal, area, found.winding, found.is_open);
    coverage.add_sheet(found.second.normal, area * edge_on, Float4{}, found.is_open);
    for_each_bit(found.is_open ? part.children : 0, [&](u32 child) {
      const Extent own =
          Bounds::cube(input_.corner + child_corner(child), 1).along(found.second.normal);
      if (own.low < found.second.extent.low - 0.1F || own.high > found.second.extent.high + 0.1F)
        open |= u64{1} << child;
    });
  } else {
    const bool is_loose = std::all_of(
        part.members.begin(), part.members.end(),
        [&](const PatchInCell& member) { return input_.patches[member.patch].is_loose; });
    // A plane touches this many voxels for each face of its area.
    const float voxels_per_face = sum_lanes(abs4(found.first.normal));
    coverage.add_sheet(found.first.normal, count / voxels_per_face / kLeafFace, found.winding,
                       is_loose);
    if (is_loose) open |= part.children;
  }
}

Slab CellSurface::drawn_slab(u32 bit) const {
  const u32 own = first_contour(bit);
  const u32 side = 1U << part_shift(contour, words().data(), bit);
  const float quarter = static_cast<float>(side) / 4;
  const Float4 normal = contour_normal(own & ~CONTOUR_REVERSED) / CONTOUR_NORM;
  const Float4 to_part = 2 * quarter - 0.5F - child_corner(bit & (side - 1) * 0x15);
  const float middle = contour_middle(own) * quarter + dot3(normal, to_part);
  const float length = length3(normal);
  return {normal / length,
          {(middle - contour_half(own) * quarter) / length,
           (middle + contour_half(own) * quarter) / length}};
}

Part CellSurface::part_of(const Part& parent, u32 first_bit, u64 children, float size) const {
  std::vector<PatchInCell>& members = members_for(size);
  members.clear();
  for (const PatchInCell& member : parent.members) {
    if ((member.children & children) != 0) members.push_back(member);
  }
  return {Bounds::cube(input_.corner + child_corner(first_bit), size), children, members};
}

void CellSurface::split() {
  const Part all{{}, mask_, input_.members};
  u32 split_octants = 0;
  Slab unused;
  for (u32 octant = 0; octant < 8; ++octant) {
    const u32 first_bit = lowest_corner_bit(octant);
    const u64 children = mask_ & FIRST_OCTANT << first_bit;
    if (children == 0) continue;
    const Part part = part_of(all, first_bit, children, 2);
    // Contours for each child take four times the room, so an octant may be less exact.
    if (fit(part, input_.tolerance * std::min(1 + 4 * input_.tolerance, 1.6F), unused)) continue;
    split_octants |= 1U << octant;
    for_each_bit(children, [&](u32 bit) {
      fit(part_of(part, bit, u64{1} << bit, 1), input_.tolerance, unused);
    });
  }
  word_count_ = 1;
  if (pairs_ != 0) {
    words_[word_count_++] = static_cast<u32>(pairs_);
    words_[word_count_++] = static_cast<u32>(pairs_ >> 32);
  }
  for_each_bit(split_entries(mask_, split_octants), [&](u32 bit) {
    words_[word_count_++] = entries_[bit].first;
    if ((pairs_ >> bit & 1) != 0) words_[word_count_++] = entries_[bit].second;
  });
  words_[0] =
      split_octants | static_cast<u32>(word_count_) << 8 | (pairs_ != 0 ? SPLIT_HAS_PAIRS : 0);
}

}  // namespace octavo
