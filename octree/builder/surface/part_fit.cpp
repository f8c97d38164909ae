#include "octree/builder/surface/part_fit.h"

#include <algorithm>

#include "octree/format/cell_view.h"

namespace octavo {
namespace {

// For the rounding of floats, here and in clipping.
constexpr float kMargin = 0x1p-11F;
// Two sheets in a voxel are not worth a second contour unless they are this far apart.
constexpr float kLeastCrease = 0.05F;
constexpr float kThickChild = 0.2F;
constexpr int kMostRimsTried = 3;

Float4 facing(Float4 reference, Float4 normal) {
  return dot3(reference, normal) < 0 ? -normal : normal;
}

// How far apart two patches' planes get in a box.
float distance_between(const Patch& a, const Patch& b, const Bounds& box) {
  const float sign = dot3(a.normal, b.normal) < 0 ? -1 : 1;
  const Extent gap = box.along(a.normal - b.normal * sign);
  return std::abs(gap.middle() - (a.offset - b.offset * sign)) + gap.size() / 2;
}

template <typename Visit>
void for_each_rim(const Patch& patch, const Bounds& box, const Visit& visit) {
  for_each_bit(patch.rims, [&](u32 edge) {
    const Float4 from = patch.corners[edge];
    const Float4 to = patch.corners[(edge + 1) % 3];
    if (box.meets_segment(from, to)) visit(to - from);
  });
}

Float4 longest_edge(const Patch& patch) {
  const auto& [a, b, c] = patch.corners;
  return std::max({b - a, c - b, a - c},
                  [](Float4 x, Float4 y) { return dot3(x, x) < dot3(y, y); });
}

void cut_to_wire(const Patch& wire, PartFit& fit) {
  const float middle = dot3(wire.corners[0], wire.corners[1]);
  fit.kind = PartFit::Kind::kRim;
  fit.second = {wire.corners[0], {middle - wire.half, middle + wire.half}};
  fit.flags.fill(OTHER_IS_NOT_BELOW | OTHER_IS_NOT_ABOVE);
  fit.areas[0] = wire.area;
  fit.is_open = true;
}

}  // namespace

std::vector<PartFitter::Piece>& PartFitter::thread_pieces() {
  thread_local std::vector<Piece> pieces;
  return pieces;
}

Extent PartFitter::bound_along(const Part& part, Float4 direction) const {
  Extent extent;
  for (const PatchInCell& member : part.members)
    extent.add(patches_[member.patch].bound_along(direction, part.box));
  return extent;
}

PartFit PartFitter::bound(const Part& part, const Float4* hint, float tolerance) const {
  PartFit fit;
  // As most parts of a coarse mesh are.
  if (const Patch& only = patches_[part.members[0].patch];
      part.members.size() == 1 && only.is_triangle && only.area > 1 && hint == nullptr) {
    fit.first = {fit.winding = only.normal, {only.offset, only.offset}};
    for_each_rim(only, part.box, [&](Float4) { fit.needs_cut = true; });
    return fit;
  }
  Float4 sum{};
  float weights = 1e-30F;
  float own_thickness = 0;
  for (const PatchInCell& member : part.members) {
    const Patch& patch = patches_[member.patch];
    const float weight =
        part.members.size() == 1
            ? 1
            : std::min(patch.area, static_cast<float>(count_bits(member.children & part.children)));
    sum += facing(sum, patch.normal) * weight;
    fit.winding += patch.normal * weight;
    weights += weight;
    own_thickness += 2 * patch.half * weight;
    fit.needs_cut = fit.needs_cut || patch.is_wire;
    for_each_rim(patch, part.box, [&](Float4) { fit.needs_cut = true; });
  }
  fit.winding /= weights;
  if (dot3(sum, sum) > 1e-30F) fit.first.normal = unit3(facing(fit.winding, sum));
  const auto try_normal = [&](Float4 normal) {
    fit.first = {normal, bound_along(part, normal)};
    fit.error = fit.first.extent.size() - own_thickness / weights;
  };
  const Float4 own = fit.first.normal;
  const bool has_hint = hint != nullptr && 4 * length3(facing(own, *hint) - own) < tolerance;
  if (has_hint) try_normal(facing(own, *hint));
  if (!has_hint || fit.error > tolerance) try_normal(own);
  // A thin closed thing, such as a wire, has sides that lie across its slab.
  if (dot3(fit.winding, fit.winding) < 0.25F) {
    for (const PatchInCell& member : part.members) {
      const Patch& patch = patches_[member.patch];
      fit.needs_cut =
          fit.needs_cut || (patch.is_triangle && std::abs(dot3(patch.normal, own)) < 0.7F);
    }
  }
  return fit;
}

Extent PartFitter::extent_along(Float4 direction, std::optional<bool> is_second) const {
  Extent extent;
  for (const Piece& piece : pieces_) {
    if (is_second.value_or(piece.is_second) == piece.is_second)
      extent.add(piece.polygon.along(direction));
  }
  return extent;
}

const PartFitter::Piece& PartFitter::largest_piece() const {
  return *std::max_element(pieces_.begin(), pieces_.end(),
                           [](const Piece& a, const Piece& b) { return a.area < b.area; });
}

// One sheet starts from the largest piece and the other from the piece that is farthest from it.
// Many pieces are likely a curved surface, which is best split between its two extremes.
std::optional<PartFit> PartFitter::fit_crease(const Part& part, const PartFit& single) {
  const auto farthest_from = [&](const Patch& from) {
    std::pair<float, const Patch*> farthest{0, &from};
    for (const Piece& piece : pieces_) {
      const float distance = piece.area > 0 ? distance_between(from, *piece.patch, part.box) : 0;
      if (distance > farthest.first) farthest = {distance, piece.patch};
    }
    return farthest.second;
  };
  const Patch* second = farthest_from(*largest_piece().patch);
  const Patch& first = pieces_.size() > 4 ? *farthest_from(*second) : *largest_piece().patch;
  if (second == &first) return std::nullopt;
  std::array<Float4, 2> sums{};
  for (Piece& piece : pieces_) {
    piece.is_second = distance_between(*second, *piece.patch, part.box) <
                      distance_between(first, *piece.patch, part.box);
    sums[size_t{piece.is_second}] +=
        facing((piece.is_second ? second : &first)->normal, piece.patch->normal) * piece.area;
  }
  PartFit fit = single;
  fit.kind = PartFit::Kind::kCrease;
  fit.error = 0;
  for (const bool is_second : {false, true}) {
    Slab& slab = is_second ? fit.second : fit.first;
    if (!(dot3(sums[size_t{is_second}], sums[size_t{is_second}]) > 1e-30F)) return std::nullopt;
    slab.normal = unit3(sums[size_t{is_second}]);
    fit.areas[size_t{is_second}] = length3(sums[size_t{is_second}]);
    slab.extent = extent_along(slab.normal, is_second);
    const Extent other = extent_along(slab.normal, !is_second);
    // The other sheet is on one side if it crosses this one by little.
    const float below = slab.extent.low - other.low;
    const float above = other.high - slab.extent.high;
    if (below <= above && below < std::clamp(above / 2, 0.02F, 0.05F)) {
      fit.flags[size_t{is_second}] = OTHER_IS_NOT_BELOW;
      slab.extent.low = std::min(slab.extent.low, other.low);
    } else if (above < std::clamp(below / 2, 0.02F, 0.05F)) {
      fit.flags[size_t{is_second}] = OTHER_IS_NOT_ABOVE;
      slab.extent.high = std::max(slab.extent.high, other.high);
    }
    fit.error = std::max(fit.error, slab.extent.size());
  }
  return fit;
}

// Tries a second slab along some rims, and keeps the one that leaves the least of the first.
void PartFitter::cut_at_rim(const Part& part, PartFit& fit) const {
  const Polygon section = Polygon::section(fit.first, part.box);
  const float full_area = section.area();
  float least_area = full_area;
  const auto try_edge = [&](Float4 edge) {
    const Float4 across = cross3(fit.first.normal, edge);
    if (!(dot3(across, across) > 1e-12F)) return;
    const Slab cut{unit3(across), extent_along(unit3(across))};
    Polygon rest = section;
    rest.clip(cut.normal, cut.extent.high);
    rest.clip(-cut.normal, -cut.extent.low);
    if (rest.area() >= least_area) return;
    least_area = rest.area();
    fit.second = cut;
  };
  int rim_count = 0;
  std::array<float, 2> side_areas{};
  Float4 winding{};
  const Piece* side = nullptr;  // the largest that lies across the slab
  for (const Piece& piece : pieces_) {
    for_each_rim(*piece.patch, part.box, [&](Float4 edge) {
      if (++rim_count <= kMostRimsTried) try_edge(edge);
    });
    const float alike = dot3(piece.patch->normal, fit.first.normal);
    side_areas[size_t{alike < 0}] += piece.area * std::abs(alike);
    winding += piece.patch->normal * piece.area;
    if (std::abs(alike) < 0.85F && (side == nullptr || piece.area > side->area)) side = &piece;
  }
  if (side != nullptr) try_edge(cross3(fit.first.normal, side->patch->normal));
  if (rim_count == 0) try_edge(longest_edge(*largest_piece().patch));

  // What is drawn and not there counts as a strip along the rim.
  const float true_area = std::max(side_areas[0], side_areas[1]);
  fit.error = std::max(fit.error, (least_area - true_area) / (2 * part.box.half()[0]));
  if (least_area > full_area - 0.02F) return;
  fit.kind = PartFit::Kind::kRim;
  fit.flags.fill(OTHER_IS_NOT_BELOW | OTHER_IS_NOT_ABOVE);
  fit.areas[0] = least_area;
  fit.is_open = (side == nullptr && rim_count > 0) || length3(winding) < 0.2F * true_area;
}

void PartFitter::clip_pieces(const Part& part) {
  pieces_.clear();
  for (const PatchInCell& member : part.members) {
    const Patch& patch = patches_[member.patch];
    Piece& piece = pieces_.emplace_back(Piece{&patch, Polygon(patch.corners), 0});
    piece.polygon.clip(part.box);
    piece.area = piece.polygon.area();
    if (piece.polygon.corners().empty()) pieces_.pop_back();
  }
}

Slab PartFitter::thinnest_slab(Slab best) const {
  Float4 sum{};
  for (const Piece& piece : pieces_) sum += facing(best.normal, piece.patch->normal) * piece.area;
  for (const Float4 normal : {sum, facing(sum, largest_piece().patch->normal)}) {
    if (!(dot3(normal, normal) > 1e-30F)) continue;
    const Slab slab{unit3(normal), extent_along(unit3(normal))};
    if (slab.extent.size() < best.extent.size()) best = slab;
  }
  return best;
}

void PartFitter::refine(const Part& part, float tolerance, PartFit& fit, Slab& whole) {
  const bool is_child = part.box.half()[0] < 1;
  const auto is_triangle = [&](const PatchInCell& member) {
    return patches_[member.patch].is_triangle;
  };
  if (!std::all_of(part.members.begin(), part.members.end(), is_triangle)) {
    const Patch& first = patches_[part.members[0].patch];
    if (first.is_wire && is_child && part.members.size() == 1) cut_to_wire(first, fit);
    if (fit.needs_cut && !is_child) fit.error = 1;
    return;
  }
  clip_pieces(part);
  if (pieces_.empty()) return;
  whole = fit.first = thinnest_slab(fit.first);
  fit.error = fit.first.extent.size();
  // Each sheet of a crease is drawn right across the part, which is wrong where one has a rim.
  bool has_rim = false;
  for (const Piece& piece : pieces_)
    for_each_rim(*piece.patch, part.box, [&](Float4) { has_rim = true; });
  std::optional<PartFit> crease;
  if (fit.error > std::max(tolerance, kLeastCrease) && (is_child || !has_rim))
    crease = fit_crease(part, fit);
  // A poor crease may have a third sheet, as the edge of a thin plate has.
  const bool is_good_crease = crease && crease->error < 0.3F * fit.error;
  const bool may_cut = is_child ? fit.needs_cut || fit.error > kThickChild
                                : fit.needs_cut && fit.error <= 2 * tolerance;
  if (!is_good_crease && may_cut) cut_at_rim(part, fit);
  if (fit.kind == PartFit::Kind::kSingle && crease && crease->error < 0.9F * fit.error)
    fit = *crease;
}

u32 pack_contour(const Slab& slab, const Bounds& box, u32 flags) {
  Float4 normal = slab.normal;
  Extent extent = slab.extent;
  u32 contour = flags;
  if (normal[2] < 0) {
    normal = -normal;
    extent = {-extent.high, -extent.low};
    contour =
        CONTOUR_REVERSED | (flags & OTHER_IS_NOT_BELOW) << 1 | (flags & OTHER_IS_NOT_ABOVE) >> 1;
  }
  const float scale = 1 / sum_lanes(abs4(normal));
  const Float4 sums = Float4{normal[0] + normal[1], normal[0] - normal[1], 0, 0} * scale;
  const Int4 codes = __builtin_convertvector((sums + 1) * (CONTOUR_NORM / 2.0F) + 0.5F, Int4);
  contour |= static_cast<u32>(codes[0] | codes[1] << 8);

  // The rounded normal differs from the true one by a tilt, which the box bounds.
  const Float4 rounded = contour_normal(contour & ~CONTOUR_REVERSED) * (1.0F / CONTOUR_NORM);
  const Extent tilt = box.along(rounded - normal * scale);
  const float at_centre = dot3(rounded, box.centre());
  const float units_per_child = 2 / box.half()[0];
  const float low = (extent.low * scale + tilt.low - at_centre - kMargin) * units_per_child;
  const float high = (extent.high * scale + tilt.high - at_centre + kMargin) * units_per_child;
  // Even middles are stored in fewer bits.
  const float steps = std::clamp((low + high) * (CONTOUR_STEPS / 2.0F) + 128, 2.0F, 254.0F);
  contour |= (high - low > 0.08F ? 2 * round_positive(steps / 2) : round_positive(steps)) << 16;
  const float middle = contour_middle(contour);
  const auto root = static_cast<u32>(std::sqrt(std::max(high - middle, middle - low) * 512));
  if (root < CONTOUR_MOST_HALF) return contour | root << CONTOUR_HALF_SHIFT;
  return (contour & ~0xFF0000U) | 128 << 16 | CONTOUR_MOST_HALF << CONTOUR_HALF_SHIFT;
}

}  // namespace octavo
