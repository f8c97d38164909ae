#pragma once

#include "octree/builder/triangles/job.h"
#include "octree/builder/triangles/triangle_painter.h"

namespace octavo {

/// Turns jobs into bricks. It holds the buffers of one thread.
class Voxeliser {
 public:
  Voxeliser(const Grid& grid, const Surfaces& surfaces, const Encoding& encoding)
      : grid_(grid), surfaces_(surfaces), brick_(encoding), sampler_(surfaces.textures()) {}

  BrickRun run(const Job& job);

 private:
  void run_part(const Job::Part& part, std::span<const Triangle> triangles, BrickRun& run);
  void run_crowd(const Job::Part& part, BrickRun& run);
  void finish_brick(const Job::Part& part, const Cube& cube, BrickRun& run);
  [[nodiscard]] std::optional<Brick::Paint> common_paint(std::span<const Triangle> triangles,
                                                         std::span<const u32> chosen) const;

  const Grid& grid_;
  const Surfaces& surfaces_;
  Brick brick_;
  TextureSampler sampler_;
  std::vector<TrianglePainter> painters_;
  std::array<std::vector<u32>, 64> triangles_of_child_;
};

}  // namespace octavo
