#pragma once

#include "octree/builder/encode/cell_encoder.h"

namespace octavo {

/// What a cell tells its parent about all that lies below it.
struct Filtered {
  /// Takes the outermost children's light for each side, if they lie in layers. Otherwise both
  /// sides have the light of `fronts` as it is.
  void take_surface(const CellSurface& surface, u64 mask, const ChildLight& light,
                    size_t light_count);

  // Colour and emission, summed in linear light with the count of voxels in the fourth lane, as
  // seen from the front of `slab` and from behind it.
  std::array<Float4, ChildLight::kChannels.size()> fronts{};
  std::array<Float4, ChildLight::kChannels.size()> backs{};
  Float4 normals{};  // a sum of unit ones
  // From the cell's corner, in its children.
  Slab slab;
  Bounds box;
  Coverage coverage;
  bool has_backs = false;
  bool is_plain = true;
  /// Some of its voxels have a colour that must come back exactly.
  bool is_exact = false;
  // Of a node that is drawn as a leaf, as in DrawnCoverage.
  float true_area = 0;
  float excess_area = 0;
};

/// Appends the record and the detail of an inner cell.
Filtered encode_node(const Encoding& encoding, u64 mask, u32 level,
                     std::span<const Filtered> children, CellRun& cells);

}  // namespace octavo
