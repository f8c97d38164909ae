#pragma once

#include <span>
#include <vector>

#include "octree/builder/encode/brick.h"
#include "octree/builder/points/voxel_sample.h"

namespace octavo {

/// Makes one sample of all that share a voxel, brick by brick. Colours are averaged in linear
/// light, but of exact ones the last is kept. Points without normals get that of the plane through
/// the voxels around theirs.
class SampleMerger {
 public:
  explicit SampleMerger(bool wants_normals) : wants_normals_(wants_normals) {}

  /// Each brick's samples must come together, and in the order of the input.
  void add(std::span<const VoxelSample> samples, std::vector<VoxelSample>& voxels);
  /// Ends the last brick.
  void flush(std::vector<VoxelSample>& voxels);

 private:
  static constexpr size_t kVoxels = size_t{Brick::kSize} * Brick::kSize * Brick::kSize;
  static constexpr size_t kRowsPerLayer = Brick::kSize + 2;

  // Doubles, so that billions of duplicates still count.
  struct Sums {
    std::array<double, 3> light;
    double count;
    Float4 normal;
    Float4 offset;  // of the first few, and their number
    u32 last_color;
  };

  [[nodiscard]] u32 fit_normal(u32 index) const;

  bool wants_normals_;
  u64 brick_ = 0;
  u64 leaves_ = 0;
  std::array<u64, 64> masks_{};
  std::array<Sums, kVoxels> sums_{};
  // By rows along X, with an empty border.
  std::array<u32, kRowsPerLayer * kRowsPerLayer> rows_{};
  std::array<Float4, kRowsPerLayer * kRowsPerLayer * kRowsPerLayer> centroids_{};
};

}  // namespace octavo
