#include "octree/builder/triangles/voxeliser.h"

namespace octavo {

BrickRun Voxeliser::run(const Job& job) {
  BrickRun run;
  std::span<const Triangle> triangles = job.triangles;
  for (const Job::Part& part : job.parts) {
    if (part.crowd) {
      run_crowd(part, run);
    } else {
      run_part(part, triangles.first(part.triangle_count), run);
      triangles = triangles.subspan(part.triangle_count);
    }
  }
  return run;
}

void Voxeliser::run_part(const Job::Part& part, std::span<const Triangle> triangles,
                         BrickRun& run) {
  // A cube of level 1 is handled as its own only child.
  const bool is_brick = part.cube.level == 1;
  u64 children = 0;
  painters_.clear();
  for (u32 index = 0; index < triangles.size(); ++index) {
    const Triangle& triangle = triangles[index];
    painters_.emplace_back(triangle, surfaces_[triangle.material], grid_.resolution,
                           brick_.has_surface());
    const u64 touched = is_brick ? 1 : painters_.back().touched_children(part.cube);
    for_each_bit(touched, [&](u32 bit) { triangles_of_child_[bit].push_back(index); });
    children |= touched;
  }
  for (const Shape* shape : part.shapes)
    children |= is_brick ? 1 : shape->children(grid_, part.cube);

  for_each_bit(children, [&](u32 bit) {
    const Cube cube = is_brick ? part.cube : part.cube.child(bit);
    std::vector<u32>& chosen = triangles_of_child_[bit];
    brick_.start(grid_, cube, part.shapes.empty() ? common_paint(triangles, chosen) : std::nullopt);
    for (const u32 index : chosen) painters_[index].paint(cube, brick_, sampler_);
    chosen.clear();
    finish_brick(part, cube, run);
  });
}

void Voxeliser::run_crowd(const Job::Part& part, BrickRun& run) {
  brick_.start(grid_, part.cube, std::nullopt);
  const size_t count = part.crowd->size() / sizeof(Triangle);
  std::vector<Triangle> triangles;
  for (size_t first = 0; first < count; first += Job::kMaxTriangles) {
    part.crowd->read_items(first * sizeof(Triangle), std::min(count - first, Job::kMaxTriangles),
                           triangles);
    for (const Triangle& triangle : triangles) {
      TrianglePainter(triangle, surfaces_[triangle.material], grid_.resolution,
                      brick_.has_surface())
          .paint(part.cube, brick_, sampler_);
    }
  }
  finish_brick(part, part.cube, run);
}

void Voxeliser::finish_brick(const Job::Part& part, const Cube& cube, BrickRun& run) {
  for (const Shape* shape : part.shapes) {
    if (shape->voxel_bound(grid_, cube) > 0) shape->fill(grid_, cube, brick_);
    brick_.end_cubes();
  }
  brick_.finish(run);
}

std::optional<Brick::Paint> Voxeliser::common_paint(std::span<const Triangle> triangles,
                                                    std::span<const u32> chosen) const {
  const auto paint_of = [&](u32 index) {
    return TrianglePainter::plain_paint(triangles[index], surfaces_[triangles[index].material]);
  };
  const auto paint = paint_of(chosen.front());
  for (const u32 index : chosen) {
    if (!paint || paint_of(index) != paint) return std::nullopt;
  }
  return paint;
}

}  // namespace octavo
