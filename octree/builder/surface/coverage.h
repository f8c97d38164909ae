// How much a cell hides, and whether it may close anything in. From afar, a cell that cannot is
// drawn as a chance that rays stop.
#pragma once

#include "octree/builder/surface/patch.h"

namespace octavo {

/// Areas as seen along each axis, in faces of the cell.
struct Shadows {
  /// After the last sheet: the back of a closed thing hides nothing that its front does not.
  void overlap_sides();

  Float4 visible{};
  Float4 fronts{};  // what faces along the axis, and against it
  Float4 backs{};
};

struct Coverage : Shadows {
  /// `winding` is the mean of the front normals there.
  void add_sheet(Float4 normal, float sheet_area, Float4 winding, bool is_open) {
    visible += abs4(normal) * sheet_area;
    squares += normal * normal * sheet_area;
    products += normal * __builtin_shufflevector(normal, normal, 1, 2, 0, 3) * sheet_area;
    area += sheet_area;
    open_area += is_open ? sheet_area : 0;
    if (is_open) return;
    fronts += max4(winding, Float4{}) * sheet_area;
    backs += max4(-winding, Float4{}) * sheet_area;
  }

  /// It has rims, or is closed and smaller than the cell, and all corners can be reached from each
  /// other. Then no closed surface around a corner passes through it. Any other that does is also
  /// inside the contour of a cell beside it that is not clutter.
  [[nodiscard]] bool is_clutter() const;

  Float4 squares{};  // the normals' second moments: xx, yy, zz, and xy, yz, zx
  Float4 products{};
  float area = 0;
  float open_area = 0;
  /// Byte k has the corners that rays can reach from corner k without meeting a sheet. It is 0 if
  /// that corner may lie on one.
  u64 links = 0;
};

/// The links of a leaf, where `solid` has the voxels that rays may not get past.
u64 leaf_links(u64 solid);

/// Of a node. `children` are in the order of the mask's bits. If they are plain, none hides
/// another.
Coverage node_coverage(u64 mask, std::span<const Coverage* const> children, bool are_plain);

/// What a node's children hide when they are drawn in its contours.
struct DrawnCoverage {
  /// `slabs` are measured from each child's centre.
  DrawnCoverage(std::span<const Coverage* const> children, std::span<const Slab> slabs);

  std::array<u32, 64> values{};  // of CHANNEL_COVERAGE, by rank
  bool has_clutter = false;
  // In faces of a child, averaged over directions.
  float true_area = 0;
  float excess_area = 0;
};

}  // namespace octavo
