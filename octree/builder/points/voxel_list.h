#pragma once

#include "octree/builder/input/source.h"
#include "octree/builder/points/voxel_sample.h"

namespace octavo {

/// Samples in scratch space in the order of their bricks, with every kStep-th key at hand.
struct SampleRun {
  static constexpr u64 kStep = 256;

  explicit SampleRun(ScratchSpace& space) : samples(space) {}

  void append(const std::vector<VoxelSample>& more);
  [[nodiscard]] u64 size() const { return samples.size() / sizeof(VoxelSample); }

  Scratch samples;
  std::vector<u64> keys;
  u64 last_key = 0;
};

/// Samples in the order of their bricks, as a shape of cubes.
class VoxelList : public Shape {
 public:
  VoxelList(SampleRun voxels, const Box& bounds);

  [[nodiscard]] Box bounds() const override { return bounds_; }
  [[nodiscard]] u64 children(const Grid& grid, const Cube& cube) const override;
  [[nodiscard]] u64 voxel_bound(const Grid& grid, const Cube& cube) const override;
  void fill(const Grid& grid, const Cube& cube, Brick& brick) const override;

  [[nodiscard]] const SampleRun& samples() const { return voxels_; }
  /// Replaces `samples` by those of a cube.
  void read(const Cube& cube, std::vector<VoxelSample>& samples) const;

 private:
  struct Found {
    u64 index;
    /// Of its step. It is empty only at the end, and valid until the next call.
    std::span<const VoxelSample> rest;
  };
  /// The first sample whose key is not lower than that of a brick's corner.
  [[nodiscard]] Found find(u64 key) const;
  [[nodiscard]] std::span<const VoxelSample> read_step(size_t step) const;

  SampleRun voxels_;
  Box bounds_;
  u64 serial_;  // tells lists apart in the threads' caches
};

}  // namespace octavo
