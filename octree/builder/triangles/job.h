#pragma once

#include "octree/base/io/scratch.h"
#include "octree/builder/input/source.h"

namespace octavo {

/// A few cubes that follow one another in tree order, with all that touches them. It is small in
/// both input and output, whatever the scene.
struct Job {
  static constexpr size_t kMaxTriangles = 2048;
  static constexpr u64 kMaxVoxels = 1U << 17;

  struct Part {
    Cube cube;  // of level 1 or 2
    size_t triangle_count = 0;
    std::vector<const Shape*> shapes;
    /// The triangles of a cube of level 1 that has more than kMaxTriangles.
    std::unique_ptr<Scratch> crowd;
  };

  std::vector<Part> parts;
  std::vector<Triangle> triangles;  // of each part in turn, in voxel units and in input order
};

}  // namespace octavo
