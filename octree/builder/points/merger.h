#pragma once

#include <span>
#include <vector>

#include "octree/builder/encode/brick.h"
#include "octree/builder/points/voxel_sample.h"

namespace octavo {

/// Makes one sample of all that share a voxel, brick by brick. Colours are averaged in linear
/// light, but of exact ones the last is kept.
class SampleMerger {
 public:
  /// Each brick's samples must come together, and in the order of the input.
  void add(std::span<const VoxelSample> samples, std::vector<VoxelSample>& voxels);
  /// Ends the last brick.
  void flush(std::vector<VoxelSample>& voxels);

 private:
  static constexpr size_t kVoxels = size_t{Brick::kSize} * Brick::kSize * Brick::kSize;

  // Doubles, so that billions of duplicates still count.
  struct Sums {
    std::array<double, 3> light;
    double count;
    Float4 normal;
    Float4 position;  // of the first few, and their number
    u32 last_color;
  };

  u64 brick_ = 0;
  u64 leaves_ = 0;
  std::array<u64, 64> masks_{};
  std::array<Sums, kVoxels> sums_{};
};

}  // namespace octavo
