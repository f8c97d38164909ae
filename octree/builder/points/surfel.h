#pragma once

#include "octree/builder/points/voxel_sample.h"
#include "octree/builder/surface/patch.h"

namespace octavo {

/// The piece of surface that a site stands for. Lengths are in voxels.
struct Surfel {
  enum Kind : u32 {
    /// It reaches to the nearest site in each of four directions: both ways along the two axes that
    /// follow the one nearest its normal.
    kDisc,
    /// Its normal is its axis. The first two reaches are along that, and the third is its radius.
    kWire,
    kFlake,  // among others that form no sheet; it stays in its voxel
    kSpeck   // alone; it is its voxel's cube
  };
  /// Wider gaps between points stay open.
  static constexpr float kMostReach = 24;
  /// A disc counts in the voxels that are this near it, so that those above and below a boundary
  /// blend the same discs.
  static constexpr float kMargin = 0.25F;

  Surfel() = default;
  explicit Surfel(const VoxelSample& sample)
      : position(sample.position()),
        normal(unit3(unpack_normal(sample.normal))),
        kind(static_cast<Kind>(sample.normal >> 24)) {
    for (size_t side = 0; side < 4; ++side)
      reaches[side] = kReaches[sample.reaches >> (4 * side) & 15];
  }
  /// Reaches are rounded up.
  void store(VoxelSample& sample) const {
    sample.set_position(position);
    sample.normal = pack_normal(normal) | kind << 24;
    sample.reaches = 0;
    for (size_t side = 0; side < 4; ++side) {
      u32 code = 0;
      for (const u32 step : {8U, 4U, 2U, 1U})
        code += step * u32{kReaches[code + step - 1] < reaches[side]};
      sample.reaches |= static_cast<u16>(code << (4 * side));
    }
  }

  /// Of all voxels that it may add to, beside its site's own.
  [[nodiscard]] Bounds bounds() const {
    if (kind > kWire) return {position, position};
    if (kind == kWire) {
      const Float4 from = position - normal * reaches[0];
      const Float4 to = position + normal * reaches[1];
      return {min4(from, to) - 2 * reaches[2], max4(from, to) + 2 * reaches[2]};
    }
    const size_t w = longest_lane(normal);
    Bounds box{position, position};
    float rise = kMargin;
    for (size_t step = 0; step < 2; ++step) {
      const size_t axis = (w + 1 + step) % 3;
      box.low[axis] -= reaches[2 * step];
      box.high[axis] += reaches[2 * step + 1];
      rise += (std::max(reaches[2 * step], reaches[2 * step + 1]) + 1) *
              std::abs(normal[axis] / normal[w]);
    }
    box.low[w] -= rise;
    box.high[w] += rise;
    return box;
  }

  Float4 position{};
  Float4 normal{0, 0, 1, 0};
  Float4 reaches{};
  Kind kind = kSpeck;

 private:
  static constexpr std::array<float, 16> kReaches = {0.2F, 0.5F,  0.9F,  1.2F,      1.6F, 2.1F,
                                                     2.7F, 3.5F,  4.5F,  5.8F,      7.4F, 9.4F,
                                                     12,   15.2F, 19.2F, kMostReach};
};

}  // namespace octavo
