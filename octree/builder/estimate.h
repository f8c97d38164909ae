#pragma once

#include "octree/builder/statistics/mesh_statistics.h"
#include "octree/builder/triangles/voxeliser.h"

namespace octavo {

/// Throws unless `bytes` more fit. Returns how many of them go to the disk.
double expect_scratch_space(u64 bytes, const ScratchSpace& scratch);

/// Predicts the size of a build by voxelising and compressing a sample of its cubes.
class Estimate {
 public:
  Estimate(const SourceSet& sources, std::span<const Shape* const> shapes,
           const MeshStatistics& mesh, const Grid& grid, const Surfaces& surfaces,
           const Encoding& encoding);

  [[nodiscard]] u64 voxel_count() const;

  /// Throws if the output and the temporary data clearly do not fit, naming a resolution that does.
  void expect_disk_space(const Path& output_directory, ScratchSpace& scratch) const;

 private:
  struct Size {
    double voxels = 0;
    double bytes = 0;
  };
  // A cube of the sample, and how many it stands for.
  struct Weighted {
    Cube cube;
    double weight = 1;
  };

  /// The total, from each cube's bricks. The cubes are distinct, and in tree order.
  [[nodiscard]] Size measure(std::span<const Weighted> cubes,
                             const std::function<BrickRun(size_t)>& bricks_of) const;
  [[nodiscard]] Size sample_shape(const Shape& shape) const;
  [[nodiscard]] std::vector<Weighted> pick_triangle_cubes() const;
  [[nodiscard]] BrickRun voxelise(const Cube& cube, const Scratch& triangles,
                                  ScratchSpace& scratch) const;
  [[nodiscard]] double triangle_bytes(ScratchSpace& scratch) const;

  const SourceSet& sources_;
  const MeshStatistics& mesh_;
  const Grid& grid_;
  Encoding encoding_;
  std::unique_ptr<Voxeliser> voxeliser_;
  Size shapes_;
};

}  // namespace octavo
