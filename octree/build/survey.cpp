#include "octree/build/survey.h"

#include "octree/io/parallel.h"

namespace octavo {
namespace {

double shadow_area_of(const glm::dvec3& a, const glm::dvec3& b, const glm::dvec3& c) {
  return glm::dot(glm::abs(glm::cross(b - a, c - a)), glm::dvec3(0.5));
}

}  // namespace

ClippedTriangle::ClippedTriangle(const Corners& corners, const Box& box) {
  std::copy(corners.begin(), corners.end(), points_.begin());
  for (int axis = 0; axis < 3; ++axis) {
    clip(axis, box.low[axis], 1);
    clip(axis, box.high[axis], -1);
  }
}

// Sutherland and Hodgman.
void ClippedTriangle::clip(int axis, double limit, double side) {
  const auto depth = [&](const glm::dvec3& point) { return (point[axis] - limit) * side; };
  const auto before = std::span(points_).first(count_);
  if (std::all_of(before.begin(), before.end(), [&](const auto& p) { return depth(p) >= 0; }))
    return;
  decltype(points_) kept;
  count_ = 0;
  for (size_t index = 0; index < before.size() && count_ + 2 <= kept.size(); ++index) {
    const glm::dvec3& from = before[index];
    const glm::dvec3& to = before[(index + 1) % before.size()];
    if (depth(from) >= 0) kept[count_++] = from;
    if ((depth(from) >= 0) != (depth(to) >= 0)) {
      kept[count_++] = glm::mix(from, to, depth(from) / (depth(from) - depth(to)));
    }
  }
  std::copy_n(kept.begin(), count_, points_.begin());
}

double ClippedTriangle::shadow_area() const {
  double area = 0;
  for (size_t last = 2; last < count_; ++last) {
    area += shadow_area_of(points_[0], points_[last - 1], points_[last]);
  }
  return area;
}

glm::dvec3 ClippedTriangle::centre() const {
  glm::dvec3 sum(0);
  for (size_t index = 0; index < count_; ++index) sum += points_[index];
  return sum / static_cast<double>(count_);
}

Survey::Survey(const SourceSet& sources, const std::optional<Box>& crop, Reporter& reporter)
    : is_material_used(sources.materials().size()) {
  struct Slot {
    size_t block = 0;
    std::vector<Triangle> triangles;
    Box bounds;
    double shadow_area = 0;
    std::vector<u32> materials;
  };
  std::vector<Slot> slots(pipeline_slot_count());
  size_t next_block = 0;

  const auto measure = [&](size_t slot) {
    Slot& item = slots[slot];
    sources.read_block(item.block, item.triangles);
    item.shadow_area = 0;
    item.materials.clear();
    for (const Triangle& triangle : item.triangles) {
      const auto& [a, b, c] = triangle.positions;
      item.bounds.add(triangle.bounds());
      item.shadow_area +=
          crop ? ClippedTriangle(triangle.positions, *crop).shadow_area() : shadow_area_of(a, b, c);
      if (item.materials.empty() || item.materials.back() != triangle.material) {
        item.materials.push_back(triangle.material);
      }
    }
  };
  const auto add_up = [&](size_t slot) {
    const Slot& item = slots[slot];
    bounds.add(item.bounds);
    triangle_count += item.triangles.size();
    for (const u32 material : item.materials) is_material_used[material] = true;
    shadow_area_before_block.push_back(shadow_area_before_block.back() + item.shadow_area);
    reporter.advance(1);
  };
  reporter.begin_phase("measuring", sources.block_count(), "blocks");
  run_pipeline(
      [&](size_t slot) { return (slots[slot].block = next_block++) < sources.block_count(); },
      {{Stage::kParallel, measure}, {Stage::kInOrder, add_up}});
  for (const Shape* shape : sources.shapes()) bounds.add(shape->bounds());
}

}  // namespace octavo
