#include "octree/build/job_queue.h"

#include <numeric>
#include <utility>

#include "octree/build/raster.h"
#include "octree/io/parallel.h"

namespace octavo {
namespace {

constexpr size_t kWriteBufferTriangles = 512;
constexpr size_t kParallelGrain = 2048;
// A part of one voxel still takes memory, and gives a brick.
constexpr u64 kVoxelsPerPart = 32;

size_t triangle_count(const Scratch& triangles) { return triangles.size() / sizeof(Triangle); }

// Appends triangles to scratch space in batches.
class TriangleWriter {
 public:
  void add(const Triangle& triangle, ScratchSpace& space) {
    if (!scratch_) scratch_ = std::make_unique<Scratch>(space);
    buffer_.push_back(triangle);
    if (buffer_.size() == kWriteBufferTriangles) flush();
  }
  /// Null if nothing was added.
  std::unique_ptr<Scratch> finish() {
    if (scratch_) flush();
    return std::move(scratch_);
  }

 private:
  void flush() {
    scratch_->append(buffer_);
    buffer_.clear();
  }

  std::vector<Triangle> buffer_;
  std::unique_ptr<Scratch> scratch_;
};

}  // namespace

JobQueue::JobQueue(const SourceSet& sources, std::vector<const Shape*> shapes, const Grid& grid,
                   size_t bucket_triangles, ScratchSpace& scratch, Reporter& reporter)
    : grid_(grid), bucket_triangles_(bucket_triangles), scratch_(scratch) {
  bucket_.reserve(bucket_triangles);
  const Cube top{glm::ivec3(0), std::max(grid.root().level, 2U)};
  const auto read = [&](size_t block, std::vector<Triangle>& triangles) {
    sources.read_block(block, triangles);
    for (Triangle& triangle : triangles) move_to_grid(grid, triangle.positions);
  };
  reporter.begin_phase("sorting", sources.block_count(), "blocks");
  split_stream({top, std::move(shapes), {}, nullptr}, sources.block_count(), read, reporter);
}

JobQueue::Split& JobQueue::begin_split(Region region) {
  Split& split = splits_.emplace_back();
  split.region = std::move(region);
  for (const Shape* shape : split.region.shapes)
    split.children_left |=
        split.children_of_shape.emplace_back(shape->children(grid_, split.region.cube));
  return split;
}

void JobQueue::split_stream(Region region, size_t block_count, const BlockReader& read,
                            Reporter& reporter) {
  Split& split = begin_split(std::move(region));
  struct Slot {
    size_t block = 0;
    std::vector<Triangle> triangles;
    std::vector<u64> children;
  };
  std::vector<Slot> slots(pipeline_slot_count());
  std::array<TriangleWriter, 64> writers;
  size_t next_block = 0;

  const auto classify = [&](size_t slot) {
    auto& [block, triangles, children] = slots[slot];
    read(block, triangles);
    children.clear();
    for (const Triangle& triangle : triangles) {
      children.push_back(touched_children(triangle.positions, grid_.resolution, split.region.cube));
    }
  };
  const auto distribute = [&](size_t slot) {
    const Slot& item = slots[slot];
    for (size_t index = 0; index < item.triangles.size(); ++index) {
      for_each_bit(item.children[index],
                   [&](u32 bit) { writers[bit].add(item.triangles[index], scratch_); });
      split.children_left |= item.children[index];
    }
    reporter.advance(1);
  };
  run_pipeline([&](size_t slot) { return (slots[slot].block = next_block++) < block_count; },
               {{Stage::kParallel, classify}, {Stage::kInOrder, distribute}});
  for (size_t bit = 0; bit < 64; ++bit) split.spilled_children[bit] = writers[bit].finish();
}

void JobQueue::split(Region region) {
  if (const std::unique_ptr<Scratch> spilled = std::move(region.spilled)) {
    constexpr size_t kBlock = Source::kBlockTriangles;
    const size_t count = triangle_count(*spilled);
    const auto read = [&](size_t block, std::vector<Triangle>& triangles) {
      spilled->read_items(block * kBlock * sizeof(Triangle),
                          std::min(kBlock, count - block * kBlock), triangles);
    };
    Reporter silent;
    return split_stream(std::move(region), divide_up(count, kBlock), read, silent);
  }
  Split& split = begin_split(std::move(region));
  const std::vector<u32>& indices = split.region.indices;
  split.children_of_triangle.resize(indices.size());
  parallel_ranges(indices.size(), kParallelGrain, [&](size_t begin, size_t end) {
    for (size_t at = begin; at < end; ++at) {
      split.children_of_triangle[at] =
          touched_children(bucket_[indices[at]].positions, grid_.resolution, split.region.cube);
    }
  });
  for (const u64 children : split.children_of_triangle) split.children_left |= children;
}

JobQueue::Region JobQueue::take_child() {
  Split& split = splits_.back();
  const u32 bit = lowest_bit(split.children_left);
  split.children_left &= split.children_left - 1;
  Region child{split.region.cube.child(bit), {}, {}, std::move(split.spilled_children[bit])};
  for (size_t at = 0; at < split.children_of_shape.size(); ++at) {
    if ((split.children_of_shape[at] >> bit & 1) != 0)
      child.shapes.push_back(split.region.shapes[at]);
  }
  for (size_t at = 0; at < split.children_of_triangle.size(); ++at) {
    if ((split.children_of_triangle[at] >> bit & 1) != 0)
      child.indices.push_back(split.region.indices[at]);
  }
  return child;
}

// The bucket is free: a spilled region has only spilled regions above it.
void JobQueue::load_if_small(Region& region) {
  if (!region.spilled || triangle_count(*region.spilled) > bucket_triangles_) return;
  region.spilled->read_items(0, triangle_count(*region.spilled), bucket_);
  region.spilled.reset();
  region.indices.resize(bucket_.size());
  std::iota(region.indices.begin(), region.indices.end(), 0);
}

// A triangle touches at most three voxels in each column along one of the axes.
u64 JobQueue::voxel_bound(const Region& region) const {
  const auto side = static_cast<u64>(region.cube.size());
  u64 bound = region.spilled ? side * side * side : 0;
  for (const Shape* shape : region.shapes) bound += shape->voxel_bound(grid_, region.cube);
  for (const u32 index : region.indices) {
    const glm::ivec3 e =
        voxel_box(bucket_[index].positions, grid_.resolution).within(region.cube).extent();
    bound +=
        static_cast<u64>(std::min(e.x * e.y * e.z, 3 * largest(e * glm::ivec3(e.y, e.z, e.x))));
  }
  return std::min(bound, side * side * side);
}

void JobQueue::add_to_job(Region region, Job& job) {
  if (region.indices.size() > Job::kMaxTriangles) {
    TriangleWriter writer;
    for (const u32 index : std::exchange(region.indices, {})) writer.add(bucket_[index], scratch_);
    region.spilled = writer.finish();
  }
  for (const u32 index : region.indices) job.triangles.push_back(bucket_[index]);
  job.parts.push_back(
      {region.cube, region.indices.size(), std::move(region.shapes), std::move(region.spilled)});
}

bool JobQueue::next(Job& job) {
  job.parts.clear();
  job.triangles.clear();
  u64 voxels = 0;
  // A part may be as large as a whole job's limits, so the job stops at half of them.
  while (!splits_.empty() && voxels < Job::kMaxVoxels / 2 &&
         job.triangles.size() < Job::kMaxTriangles / 2) {
    if (splits_.back().children_left == 0) {
      splits_.pop_back();
      continue;
    }
    Region region = take_child();
    load_if_small(region);
    if (!region.spilled && region.indices.empty() && region.shapes.empty()) continue;

    const u32 level = region.cube.level;
    const bool may_fit = level == 1 || (level == 2 && region.indices.size() <= Job::kMaxTriangles);
    const u64 bound = may_fit ? voxel_bound(region) : std::numeric_limits<u64>::max();
    if (bound > Job::kMaxVoxels) {
      split(std::move(region));
      continue;
    }
    add_to_job(std::move(region), job);
    // A crowd is a long task, so it ends the job.
    voxels += job.parts.back().crowd ? Job::kMaxVoxels : bound + kVoxelsPerPart;
  }
  return !job.parts.empty();
}

}  // namespace octavo
