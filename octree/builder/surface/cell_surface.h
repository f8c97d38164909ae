#pragma once

#include "octree/builder/surface/coverage.h"
#include "octree/builder/surface/part_fit.h"

namespace octavo {

/// The contours of one cell's children. It has one for all if that is within the tolerance, or else
/// one for each octant, or else one for each child.
class CellSurface {
 public:
  struct Input {
    std::span<const Patch> patches;
    std::span<const PatchInCell> members;
    Float4 corner;
    u64 mask;
    u64 cubes = 0;  // the children that are drawn as cubes
    /// In children: how much thicker a contour may be than what it holds.
    float tolerance;
    /// A normal for the cell that would spare it another.
    const Float4* hint = nullptr;
  };

  explicit CellSurface(const Input& input);

  /// For the detail.
  [[nodiscard]] std::span<const u8> words() const {
    return {reinterpret_cast<const u8*>(words_.data()), word_count_ * sizeof(u32)};
  }
  [[nodiscard]] u32 first_contour(u32 bit) const { return static_cast<u32>(contours(bit)); }
  [[nodiscard]] u64 contours(u32 bit) const {
    return child_contours(contour, words().data(), mask_, bit);
  }
  /// The first contour of a child, measured from the child's centre.
  [[nodiscard]] Slab drawn_slab(u32 bit) const;
  /// One thin sheet without a rim.
  [[nodiscard]] bool is_plain() const {
    return surface_kind(contour) == SURFACE_WHOLE && open == 0;
  }

  u32 contour = CONTOUR_OF_CUBES;  // for the record
  // Around all of it, measured from its corner.
  Slab slab;
  Bounds box;
  // These two are right for leaves only.
  Coverage coverage;
  u64 open = 0;  // the children that rays can get round

 private:
  struct Entry {
    u32 first;
    u32 second;
  };

  /// Returns false if the part must be split.
  bool fit(const Part& part, float tolerance, Slab& whole);
  void keep(const Part& part, const PartFit& found);
  void split();
  [[nodiscard]] Part part_of(const Part& parent, u32 first_bit, u64 children, float size) const;

  const Input& input_;
  u64 mask_;
  PartFitter fitter_;
  std::array<Entry, 64> entries_;  // by the bits of split_entries()
  u64 pairs_ = 0;
  std::array<u32, 3 + 2 * 64> words_;
  size_t word_count_ = 0;
};

}  // namespace octavo
