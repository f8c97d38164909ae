#pragma once

#include <vector>

#include "octree/builder/encode/cell_encoder.h"

namespace octavo {

/// What a surface adds to a voxel, times its weight. Colour and emission are linear, with the
/// weight in the fourth lane; emission is a share of the file's scale.
struct Fragment {
  Float4 color{0, 0, 0, 1};
  Float4 normal{};
  Float4 emission{0, 0, 0, 1};
};

/// The light of one sheet in a voxel.
struct Layer {
  /// The front's normal and minus its offset, measured from the brick's corner. A fragment that has
  /// no plane has zeros, and belongs to every sheet.
  Float4 plane{};
  std::array<Float4, ChildLight::kChannels.size()> light{};
};

/// Sums the light in a brick's voxels. Where sheets lie over each other in one, it keeps the two
/// outermost apart, and forgets those between.
class Layers {
 public:
  static constexpr size_t kVoxels = 4096;

  /// Of the fragments that follow. Those of small triangles may be rougher, and still one sheet.
  void set_plane(Float4 plane, float roughness) {
    plane_ = plane;
    roughness_ = roughness;
  }

  /// `centre` is the voxel's, with 1 in its fourth lane.
  template <typename Centre>
  void add(u32 index, const Fragment& fragment, bool has_others, const Centre& centre) {
    Layer* layer = &firsts_[index];
    if (!has_others) {
      layer->plane = plane_;
    } else if (!is_in_sheet(*layer, centre())) {
      layer = other_layer(index, centre());
      if (layer == nullptr) return;
    }
    layer->light[0] += fragment.color;
    layer->light[1] += fragment.emission;
  }

  /// Moves a leaf's sums into `light`, whose sides are those of `surface`.
  void take(u32 leaf, u64 mask, const CellSurface* surface, ChildLight& light);
  /// After the brick's last leaf.
  void clear() { seconds_.clear(); }

 private:
  [[nodiscard]] bool is_in_sheet(const Layer& layer, Float4 centre) const {
    const Float4 difference = layer.plane - plane_;
    const Float4 slopes = abs4(difference);
    // The same sheet faces the same way, and its planes meet in the voxel.
    return dot3(layer.plane, plane_) > -0.5F &&
           std::abs(sum_lanes(difference * centre)) <=
               (slopes[0] + slopes[1] + slopes[2]) / 2 + roughness_;
  }
  Layer* other_layer(u32 index, Float4 centre);

  Float4 plane_{};
  float roughness_ = 0;
  std::array<Layer, kVoxels> firsts_{};
  std::array<u64, 64> has_second_{};
  std::array<u16, kVoxels> second_of_{};
  std::vector<Layer> seconds_;
};

}  // namespace octavo
