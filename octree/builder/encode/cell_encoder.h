#pragma once

#include "octree/builder/encode/channel_encoder.h"
#include "octree/builder/encode/encoding.h"
#include "octree/builder/surface/cell_surface.h"
#include "octree/format/cells.h"

namespace octavo {

/// A sum for each child of a cell in the order of their bits, and zeros up to a multiple of four.
/// Light is linear, with its weight in the fourth lane. Normals have any length.
using ChildSums = std::array<Float4, 64 + 3>;

/// The light of a cell's children, as seen from the front of their contours and from behind.
struct ChildLight {
  static constexpr std::array kChannels = {CHANNEL_COLOR, CHANNEL_EMISSION};

  /// After the last of `count` children.
  void pad(size_t count) {
    for (size_t kind = 0; kind < fronts.size(); ++kind) {
      std::fill_n(&fronts[kind][count], 3, Float4{});
      std::fill_n(&backs[kind][count], 3, Float4{});
    }
  }
  /// A child that a contour only grazes may hold an inner layer alone. Such a one takes the light
  /// of the child beyond it.
  void hide_inner_layers(const CellSurface& surface, u64 mask);

  std::array<ChildSums, kChannels.size()> fronts;
  std::array<ChildSums, kChannels.size()> backs;
  bool has_backs = false;
  bool is_exact = false;  // colours are stored without loss
};

/// The normals of a cell's children, ready to be stored.
class ChildNormals {
 public:
  ChildNormals(const ChildSums& sums, u32 count);

  /// The mean squared distance from a direction, of either sign, in the units of a Tolerance.
  [[nodiscard]] float error_from(Float4 direction) const;
  /// The same from each child's own contour.
  [[nodiscard]] float error_from(const CellSurface& surface, u64 mask) const;

  ChildValues values;
  Float4 total;  // of the unit normals
};

/// Appends one cell's record and detail. Channels are added in the order of their numbers.
class CellEncoder {
 public:
  CellEncoder(const Encoding& encoding, const CellSurface* surface, u32 count, CellRun& cells);

  void add_constant(u32 channel, u32 value);
  /// Returns the sum of the children's means.
  Float4 add_light(u32 channel, const ChildSums& sums, bool is_exact);
  void add_normals(const ChildNormals& normals, Tolerance tolerance);
  void add_exact(u32 channel, std::span<const u32> values);
  /// Whether the colours that were added differ from child to child.
  [[nodiscard]] bool is_textured() const { return is_textured_; }
  /// Only those that differ from the front.
  void add_backs(const ChildLight& light);

  /// A detail that outgrows its share of a page loses its backs, and then all contours but the
  /// record's.
  void finish();

 private:
  void add(u32 channel, const ChildValues& values, u32 mean, Tolerance tolerance);

  const Encoding& encoding_;
  u32 count_;
  CellRun& cells_;
  CellRecord record_;
  size_t start_;
  size_t surface_bytes_ = 0;
  size_t backs_start_ = 0;
  bool is_textured_ = false;
};

}  // namespace octavo
