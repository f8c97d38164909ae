#pragma once

#include <optional>

#include "octree/builder/points/surfel.h"

namespace octavo {

/// Finds one site's surfel from its neighbours, looking farther until they tell.
class SurfelFit {
 public:
  static constexpr std::array<float, 5> kRadii = {2, 4, 8, 16, Surfel::kMostReach};

  explicit SurfelFit(const VoxelSample& site);

  /// `offsets` lead to all other sites within `radius`, which is each of kRadii in turn. Returns
  /// true when the surfel is found, as it is after the last.
  bool look(std::span<const Float4> offsets, float radius);

  [[nodiscard]] const Surfel& surfel() const { return surfel_; }
  [[nodiscard]] Float4 site() const { return site_; }

 private:
  enum class Form { kUnknown, kLine, kPlane, kPerhapsPlane, kRough, kClutter };

  Form fit_form(std::span<const Float4> offsets, float radius);
  Form fit_plane(std::span<const Float4> offsets, float radius, Float4 mean, float roughness);
  /// Among other things, or at a crease.
  bool find_sheet(std::span<const Float4> offsets, float least_share);
  /// Whether the sheet goes on among more neighbours.
  bool confirm_sheet(std::span<const Float4> offsets);
  void fit_wire(std::span<const Float4> offsets, Float4 mean, Float4 axis, float spread);
  /// Returns whether it has a neighbour on each side.
  bool reach_neighbours(std::span<const Float4> offsets);
  [[nodiscard]] bool lies_among_scan_lines(std::span<const Float4> offsets) const;

  Float4 site_;
  Surfel surfel_;
  std::optional<Surfel> wire_;
  bool has_own_normal_;
  bool is_in_doubt_ = false;
  float plane_radius_ = 0;  // at which it was found to lie on one
};

}  // namespace octavo
