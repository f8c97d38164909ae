#include "octree/builder/points/surfel_fit.h"

namespace octavo {
namespace {

constexpr size_t kLeastForLine = 3;
constexpr size_t kLeastForPlane = 6;
// Fewer may lie on a plane by chance.
constexpr size_t kLeastForCertainty = 10;
// A wire that has this many sites around it, and no plane, looks no farther.
constexpr size_t kMostNeighbours = 200;
// Ratios of variances: across a line to along it, and across a plane to within it.
constexpr float kLineRatio = 0.07F;
constexpr float kPlaneRatio = 0.06F;
constexpr float kExactPlaneRatio = 0.003F;
constexpr float kRoughPlaneRatio = 0.2F;
// The sine of the angle within which a neighbour lies on the same sheet.
constexpr float kSheetSlope = 0.4F;
// Discs go a little past their neighbours, or gaps would stay between three of them.
constexpr float kOverlap = 1.05F;

using Matrix = std::array<Float4, 3>;

Float4 times(const Matrix& matrix, Float4 v) {
  return matrix[0] * v[0] + matrix[1] * v[1] + matrix[2] * v[2];
}
Float4 diagonal(const Matrix& matrix) {
  return Float4{matrix[0][0], matrix[1][1], matrix[2][2], 0};
}

// The strongest axis of a symmetric matrix, where one stands out.
Float4 strongest_axis(const Matrix& matrix) {
  return unit3(times(matrix, unit3(matrix[longest_lane(diagonal(matrix))])));
}

bool is_on_sheet(Float4 normal, Float4 offset) {
  const float height = dot3(normal, offset);
  return height * height < kSheetSlope * kSheetSlope * dot3(offset, offset) + 0.1F;
}

bool is_on_plane(Float4 normal, Float4 offset) {
  const float height = dot3(normal, offset);
  return height * height < 0.008F * dot3(offset, offset) + 0.06F;
}

size_t count_on_plane(Float4 normal, std::span<const Float4> offsets) {
  size_t count = 0;
  for (const Float4& offset : offsets) count += size_t{is_on_plane(normal, offset)};
  return count;
}

// How a site and some of its neighbours spread. The covariance's invariants stand in for its
// eigenvalues, and the axis of least spread is the strongest one of its adjugate.
struct Spread {
  template <typename Chosen>
  Spread(std::span<const Float4> offsets, const Chosen& is_chosen) {
    float count = 1;
    for (const Float4& offset : offsets) {
      if (!is_chosen(offset)) continue;
      count += 1;
      mean += offset;
      for (size_t axis = 0; axis < 3; ++axis) covariance[axis] += offset * offset[axis];
    }
    mean /= count;
    for (size_t axis = 0; axis < 3; ++axis)
      covariance[axis] = covariance[axis] / count - mean * mean[axis];
    adjugate = {cross3(covariance[1], covariance[2]), cross3(covariance[2], covariance[0]),
                cross3(covariance[0], covariance[1])};
    sum = sum_lanes(diagonal(covariance));
    pairs = sum_lanes(diagonal(adjugate));
  }

  [[nodiscard]] bool is_line() const { return pairs < kLineRatio * sum * sum; }
  [[nodiscard]] float roughness() const {
    return dot3(covariance[0], adjugate[0]) * sum / (2 * pairs * pairs);
  }
  [[nodiscard]] Float4 normal() const {
    const Float4 axis = strongest_axis(adjugate);
    return axis[longest_lane(axis)] < 0 ? -axis : axis;
  }

  Float4 mean{};
  Matrix covariance{};
  Matrix adjugate{};
  float sum;
  float pairs;
};

}  // namespace

SurfelFit::SurfelFit(const VoxelSample& site)
    : site_(site.position()), has_own_normal_(site.normal != 0 && site.normal != NO_NORMAL) {
  surfel_.position = site_;
  if (!has_own_normal_) return;
  surfel_.normal = unit3(unpack_normal(site.normal));
  surfel_.kind = Surfel::kFlake;
}

void SurfelFit::fit_wire(std::span<const Float4> offsets, Float4 mean, Float4 axis, float spread) {
  std::array<float, 2> nearest = {Surfel::kMostReach * 2, Surfel::kMostReach * 2};
  for (const Float4& offset : offsets) {
    float& side = nearest[size_t{dot3(offset, axis) > 0}];
    side = std::min(side, length3(offset));
  }
  const auto reach = [](float gap) { return gap > Surfel::kMostReach ? 0.5F : 0.7F * gap; };
  Surfel& wire = wire_.emplace();
  wire.kind = Surfel::kWire;
  wire.position = site_ + mean - axis * dot3(mean, axis);
  wire.normal = axis;
  wire.reaches = Float4{reach(nearest[0]), reach(nearest[1]), std::min(spread, 0.5F), 0};
}

// Tries the planes through the site and pairs of neighbours from all over the list.
bool SurfelFit::find_sheet(std::span<const Float4> offsets, float least_share) {
  constexpr size_t kTries = 10;
  size_t most = count_on_plane(surfel_.normal, offsets);
  Float4 best = surfel_.normal;
  for (size_t attempt = 0; attempt < kTries; ++attempt) {
    const Float4 a = offsets[attempt * offsets.size() / kTries];
    const Float4 b =
        offsets[(attempt * offsets.size() / kTries + 1 + attempt * 5 % (offsets.size() - 1)) %
                offsets.size()];
    const Float4 across = cross3(a, b);
    if (dot3(across, across) < 0.2F * dot3(a, a) * dot3(b, b)) continue;
    const Float4 normal = unit3(across);
    if (const size_t count = count_on_plane(normal, offsets); count > most) {
      most = count;
      best = normal;
    }
  }
  if (static_cast<float>(most) <
      std::max(float{kLeastForPlane}, least_share * static_cast<float>(offsets.size())))
    return false;
  surfel_.normal =
      Spread(offsets, [&](Float4 offset) { return is_on_plane(best, offset); }).normal();
  return true;
}

bool SurfelFit::confirm_sheet(std::span<const Float4> offsets) {
  constexpr float kLeastShare = 0.4F;
  const Spread sheet(offsets, [&](Float4 offset) { return is_on_plane(surfel_.normal, offset); });
  if (sheet.is_line()) return false;
  const auto count = static_cast<float>(count_on_plane(sheet.normal(), offsets));
  if (count < std::max(float{kLeastForCertainty}, kLeastShare * static_cast<float>(offsets.size())))
    return false;
  surfel_.normal = sheet.normal();
  return true;
}

SurfelFit::Form SurfelFit::fit_form(std::span<const Float4> offsets, float radius) {
  const bool is_last = radius == Surfel::kMostReach;
  if (offsets.size() < kLeastForLine) return Form::kUnknown;
  const Spread spread(offsets, [](Float4) { return true; });
  if (!has_own_normal_ && spread.is_line()) {
    if (!wire_ && (offsets.size() > kLeastForLine || radius > kRadii[0]))
      fit_wire(offsets, spread.mean, strongest_axis(spread.covariance),
               std::sqrt(std::max(spread.pairs, 0.0F) / (spread.sum + 1e-12F)));
    return Form::kLine;
  }
  if (offsets.size() < kLeastForPlane && !is_last) return Form::kUnknown;

  surfel_.kind = Surfel::kFlake;
  if (has_own_normal_) {
    const auto alike = std::count_if(offsets.begin(), offsets.end(), [&](Float4 offset) {
      return is_on_sheet(surfel_.normal, offset);
    });
    return 3 * static_cast<size_t>(alike) >= offsets.size() ? Form::kPlane : Form::kClutter;
  }
  surfel_.normal = spread.normal();
  return offsets.size() < kLeastForPlane
             ? Form::kClutter
             : fit_plane(offsets, radius, spread.mean, spread.roughness());
}

SurfelFit::Form SurfelFit::fit_plane(std::span<const Float4> offsets, float radius, Float4 mean,
                                     float roughness) {
  const bool is_last = radius == Surfel::kMostReach;
  const bool is_many = offsets.size() >= kLeastForCertainty;
  if (roughness < kPlaneRatio) {
    // That evens out noise. At an edge or a crease it would cut the corner.
    surfel_.position += surfel_.normal * std::clamp(dot3(mean, surfel_.normal), -0.5F, 0.5F);
    if (roughness < (!is_many              ? kExactPlaneRatio
                     : radius == kRadii[0] ? kPlaneRatio
                                           : kPlaneRatio / 3))
      return Form::kPlane;
    return is_last ? Form::kClutter : Form::kPerhapsPlane;
  }
  if (radius == kRadii[0] && roughness < kRoughPlaneRatio) return Form::kRough;
  if (!find_sheet(offsets, is_last ? 0.6F : 0.4F)) return Form::kClutter;
  return is_last ? Form::kPlane : Form::kPerhapsPlane;
}

bool SurfelFit::reach_neighbours(std::span<const Float4> offsets) {
  constexpr float kNone = 1e6F;
  const size_t w = longest_lane(surfel_.normal);
  const size_t u = (w + 1) % 3;
  const size_t v = (w + 2) % 3;
  Float4 nearest = Float4{} + kNone;
  for (const Float4& offset : offsets) {
    const float squared = offset[u] * offset[u] + offset[v] * offset[v];
    const Float4 along{-offset[u], offset[u], -offset[v], offset[v]};
    // Sites in the same column tell nothing of the gaps.
    const float distance = is_on_sheet(surfel_.normal, offset) && squared > 0.25F ? squared : kNone;
    const Int4 is_in_cone = (along > 0) & (2 * along * along >= squared);
    nearest = is_in_cone ? min4(nearest, Float4{} + distance) : nearest;
  }
  bool is_enclosed = true;
  for (size_t side = 0; side < 4; ++side) {
    surfel_.reaches[side] = nearest[side] < kNone ? kOverlap * std::sqrt(nearest[side]) : 0.5F;
    is_enclosed = is_enclosed && nearest[side] < kNone;
  }
  return is_enclosed;
}

// A scanner's lines on the ground go on to both sides. Of a few parallel wires, none has two more
// on each.
bool SurfelFit::lies_among_scan_lines(std::span<const Float4> offsets) const {
  const Float4 across = unit3(cross3(surfel_.normal, wire_.value().normal));
  std::array<Extent, 2> sides;
  for (const Float4& offset : offsets) {
    const float distance = std::abs(dot3(across, offset));
    if (distance > 1.5F && is_on_sheet(surfel_.normal, offset))
      sides[size_t{dot3(across, offset) > 0}].add({distance, distance});
  }
  return sides[0].high > 1.6F * sides[0].low && sides[1].high > 1.6F * sides[1].low;
}

bool SurfelFit::look(std::span<const Float4> offsets, float radius) {
  const bool is_last = radius == Surfel::kMostReach;
  if (plane_radius_ == 0) {
    const Form form = fit_form(offsets, radius);
    const bool is_sheet =
        form == Form::kPlane || form == Form::kPerhapsPlane || form == Form::kRough;
    if (!is_sheet || (wire_ && !lies_among_scan_lines(offsets))) {
      surfel_.position = site_;
      if (!is_last && form != Form::kClutter && offsets.size() < kMostNeighbours) return false;
      surfel_ = wire_.value_or(surfel_);
      return true;
    }
    plane_radius_ = radius;
    if (form == Form::kPerhapsPlane) {
      is_in_doubt_ = true;
      return false;
    }
    surfel_.kind = Surfel::kDisc;
    return reach_neighbours(offsets) || is_last || form == Form::kRough;
  }
  if (is_in_doubt_ && !confirm_sheet(offsets)) {
    surfel_.position = site_;
    surfel_ = wire_.value_or(surfel_);
    return true;
  }
  // A side that is still empty at twice the radius is the surface's edge.
  surfel_.kind = Surfel::kDisc;
  reach_neighbours(offsets);
  return true;
}

}  // namespace octavo
