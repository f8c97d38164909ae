// Slabs around the patches in one part of a cell: all of it, an octant or a child.
#pragma once

#include <optional>
#include <vector>

#include "octree/builder/surface/patch.h"

namespace octavo {

struct Part {
  Bounds box;
  u64 children;  // that are occupied
  std::span<const PatchInCell> members;
};

struct PartFit {
  enum class Kind { kSingle, kCrease, kRim, kCubes };

  Kind kind = Kind::kSingle;
  Slab first;
  Slab second;
  std::array<u32, 2> flags{};  // of a pair, as in kernels/shared/contours.h
  /// How far what is drawn may be from the geometry, beyond the patches' own thickness.
  float error = 0;
  /// The mean of the patches' normals. Those of a closed thing cancel.
  Float4 winding{};
  std::array<float, 2> areas{};  // of the sheets of a crease, or of what a rim leaves
  /// At a rim: rays can go round the geometry, so it closes nothing in.
  bool is_open = false;
  bool needs_cut = false;
};

class PartFitter {
 public:
  explicit PartFitter(std::span<const Patch> patches) : patches_(patches) {}

  /// Cheap, and not as thin as can be. It goes along `hint` if its error stays under `tolerance`.
  [[nodiscard]] PartFit bound(const Part& part, const Float4* hint = nullptr,
                              float tolerance = 0) const;

  /// Clips the triangles, and improves `fit` with a thinner slab, a crease or a rim. `whole` gets
  /// the best single slab.
  void refine(const Part& part, float tolerance, PartFit& fit, Slab& whole);

 private:
  struct Piece {
    const Patch* patch;
    Polygon polygon;
    float area;
    bool is_second = false;
  };

  [[nodiscard]] Extent bound_along(const Part& part, Float4 direction) const;
  /// Of the pieces on one side of a crease, or of all.
  [[nodiscard]] Extent extent_along(Float4 direction, std::optional<bool> is_second = {}) const;
  void clip_pieces(const Part& part);
  [[nodiscard]] const Piece& largest_piece() const;
  [[nodiscard]] Slab thinnest_slab(Slab best) const;
  [[nodiscard]] std::optional<PartFit> fit_crease(const Part& part, const PartFit& single);
  void cut_at_rim(const Part& part, PartFit& fit) const;

  std::span<const Patch> patches_;
  // It is the thread's, so that its memory lasts from cell to cell.
  std::vector<Piece>& pieces_ = thread_pieces();
  static std::vector<Piece>& thread_pieces();
};

/// The contour that holds what `slab` does of the part in `box`. `flags` are for the slab's own
/// sides.
u32 pack_contour(const Slab& slab, const Bounds& box, u32 flags = 0);

}  // namespace octavo
