#include "octree/builder/triangles/job_queue.h"

#include <numeric>
#include <utility>

#include "octree/base/io/parallel.h"
#include "octree/builder/triangles/clipping.h"
#include "octree/builder/triangles/raster.h"

namespace octavo {
namespace {

constexpr size_t kWriteBufferTriangles = 512;
constexpr size_t kBusyBrickTriangles = 32;
constexpr size_t kParallelGrain = 2048;
// A part of one voxel still takes memory, and gives a brick.
constexpr u64 kVoxelsPerPart = 32;

size_t triangle_count(const Scratch& triangles) { return triangles.size() / sizeof(Triangle); }

// A block of triangles on its way into the children of a cube. Only finding its place in each is in
// order: the copying and the first touch of the memory, which take longer, are for any thread.
struct SortedBlock {
  void classify(const glm::ivec3& resolution, const Cube& cube) {
    children.clear();
    counts = {};
    touched = 0;
    for (const Triangle& triangle : triangles) {
      touched |= children.emplace_back(touched_children(triangle.positions, resolution, cube));
      for_each_bit(children.back(), [&](u32 bit) { ++counts[bit]; });
    }
  }

  void make_room(std::array<std::unique_ptr<Scratch>, 64>& spilled, ScratchSpace& space) {
    for_each_bit(touched, [&](u32 bit) {
      if (!spilled[bit]) spilled[bit] = std::make_unique<Scratch>(space);
      rooms[bit] = spilled[bit]->append_room(counts[bit] * sizeof(Triangle));
    });
  }

  void fill_rooms(std::vector<Triangle>& buffer) const {
    for_each_bit(touched, [&](u32 bit) {
      buffer.clear();
      for (size_t index = 0; buffer.size() < counts[bit]; ++index) {
        if ((children[index] >> bit & 1) != 0) buffer.push_back(triangles[index]);
      }
      rooms[bit].fill(bytes_of(std::span<const Triangle>(buffer)));
    });
  }

  size_t block = 0;
  std::vector<Triangle> triangles;
  std::vector<u64> children;
  u64 touched = 0;
  std::array<size_t, 64> counts{};
  std::array<Scratch::Room, 64> rooms;
};

}  // namespace

JobQueue::JobQueue(const SourceSet& sources, std::vector<const Shape*> shapes, const Grid& grid,
                   const std::optional<Box>& crop, size_t bucket_triangles, ScratchSpace& scratch,
                   Reporter& reporter)
    : grid_(grid), bucket_triangles_(bucket_triangles), scratch_(scratch) {
  bucket_.reserve(bucket_triangles);
  const Cube top{glm::ivec3(0), std::max(grid.root().level, 2U)};
  const auto read = [&](size_t block, std::vector<Triangle>& triangles) {
    sources.read_block(block, triangles);
    move_to_grid(grid, crop, triangles);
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
  std::vector<SortedBlock> slots(pipeline_slot_count());
  std::vector<std::vector<Triangle>> buffers(thread_count());
  size_t next_block = 0;
  const auto classify = [&](size_t slot) {
    read(slots[slot].block, slots[slot].triangles);
    slots[slot].classify(grid_.resolution, split.region.cube);
  };
  const auto make_room = [&](size_t slot) {
    slots[slot].make_room(split.spilled_children, scratch_);
    split.children_left |= slots[slot].touched;
  };
  run_pipeline(
      [&](size_t slot) { return (slots[slot].block = next_block++) < block_count; },
      {{Stage::kParallel, classify},
       {Stage::kInOrder, make_room},
       {Stage::kParallel, [&](size_t slot) { slots[slot].fill_rooms(buffers[thread_index()]); }},
       {Stage::kInOrder, [&](size_t) { reporter.advance(1); }}});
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
  const size_t count = triangle_count(*region.spilled);
  bucket_.resize(std::max(bucket_.size(), count));
  parallel_ranges(count, kParallelGrain, [&](size_t begin, size_t end) {
    region.spilled->read(begin * sizeof(Triangle),
                         writable_bytes_of(std::span(bucket_).subspan(begin, end - begin)));
  });
  region.spilled.reset();
  region.indices.resize(count);
  std::iota(region.indices.begin(), region.indices.end(), 0);
}

// A triangle touches at most three voxels in each column along one of the axes.
u64 JobQueue::voxel_bound(const Region& region) const {
  const auto side = static_cast<u64>(region.cube.size());
  // This runs on one thread, and the bound of a busy brick is not worth its time.
  if (region.spilled || (region.cube.level == 1 && region.indices.size() > kBusyBrickTriangles))
    return side * side * side;
  u64 bound = 0;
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
    region.spilled = std::make_unique<Scratch>(scratch_);
    std::vector<Triangle> batch;
    for (const u32 index : std::exchange(region.indices, {})) {
      batch.push_back(bucket_[index]);
      if (batch.size() == kWriteBufferTriangles) {
        region.spilled->append(batch);
        batch.clear();
      }
    }
    region.spilled->append(batch);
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
