#pragma once

#include "octree/build/survey.h"
#include "octree/build/voxeliser.h"

namespace octavo {

/// Throws unless `bytes` more fit. Returns how many of them go to the disk.
double expect_scratch_space(u64 bytes, const ScratchSpace& scratch);

/// Predicts the size of a build by voxelising and compressing a sample of its cubes.
class Estimate {
 public:
  Estimate(const SourceSet& sources, std::span<const Shape* const> shapes, const Survey& survey,
           const Grid& grid, const Surfaces& surfaces, u32 channels);

  [[nodiscard]] u64 voxel_count() const;

  /// Throws if the output and the temporary data clearly do not fit, naming a resolution that does.
  void expect_disk_space(const Path& output_directory, const ScratchSpace& scratch) const;

 private:
  struct Size {
    double voxels = 0;
    double bytes = 0;
  };

  [[nodiscard]] Size measure(const Job& job) const;
  [[nodiscard]] Size sample_shape(const Shape& shape) const;
  [[nodiscard]] std::vector<Job> sample_triangles() const;
  [[nodiscard]] double triangle_voxels() const;
  [[nodiscard]] double triangle_bytes() const;

  const SourceSet& sources_;
  const Survey& survey_;
  const Grid& grid_;
  u32 channels_;
  std::unique_ptr<Voxeliser> voxeliser_;
  Size shapes_;
};

}  // namespace octavo
