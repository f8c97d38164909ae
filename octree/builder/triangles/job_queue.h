#pragma once

#include <functional>

#include "octree/base/reporter.h"
#include "octree/builder/input/source_set.h"
#include "octree/builder/triangles/job.h"

namespace octavo {

/// Sorts the input into cubes and hands them out in tree order. A cube with more triangles than a
/// bucket is split in scratch space, a smaller one in RAM. Either way each cube gets the same
/// triangles in the same order, so the output does not depend on the bucket's size.
class JobQueue {
 public:
  /// Reads the sources' triangles once, and needs only the shapes after that. A bucket holds at
  /// least Job::kMaxTriangles, so its size does not decide which bricks are crowds.
  JobQueue(const SourceSet& sources, std::vector<const Shape*> shapes, const Grid& grid,
           const std::optional<Box>& crop, size_t bucket_triangles, ScratchSpace& scratch,
           Reporter& reporter);

  /// Replaces `job`. Returns false when none is left.
  bool next(Job& job);

 private:
  // Its triangles are in `spilled`, or else in the bucket at `indices`.
  struct Region {
    Cube cube;
    std::vector<const Shape*> shapes;
    std::vector<u32> indices;
    std::unique_ptr<Scratch> spilled;
  };
  // A region whose children are being handed out.
  struct Split {
    Region region;
    u64 children_left = 0;
    std::vector<u64> children_of_shape;
    std::vector<u64> children_of_triangle;
    std::array<std::unique_ptr<Scratch>, 64> spilled_children;
  };
  using BlockReader = std::function<void(size_t block, std::vector<Triangle>&)>;

  Split& begin_split(Region region);
  void split_stream(Region region, size_t block_count, const BlockReader& read, Reporter& reporter);
  void split(Region region);
  Region take_child();
  void load_if_small(Region& region);
  [[nodiscard]] u64 voxel_bound(const Region& region) const;
  void add_to_job(Region region, Job& job);

  const Grid& grid_;
  size_t bucket_triangles_;
  ScratchSpace& scratch_;
  std::vector<Triangle> bucket_;
  std::vector<Split> splits_;
};

}  // namespace octavo
