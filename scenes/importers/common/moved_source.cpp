#include "scenes/importers/common/moved_source.h"

#include <glm/matrix.hpp>

#include "octree/base/error.h"
#include "scenes/importers/common/point_list.h"
#include "scenes/importers/common/voxel_cubes.h"

namespace octavo {
namespace {

// A shape fills the cells of a grid, so it is given the grid as it sees it.
class MovedShape : public Shape {
 public:
  MovedShape(const Shape& shape, const Transform& transform)
      : shape_(shape), scale_(transform.linear[0][0]), offset_(transform.offset) {
    if (!(scale_ > 0) || transform.linear != glm::dmat3(scale_))
      throw Error("a built-in scene can be moved and scaled evenly, but not turned or mirrored");
  }

  [[nodiscard]] Box bounds() const override {
    return {shape_.bounds().low * scale_ + offset_, shape_.bounds().high * scale_ + offset_};
  }
  [[nodiscard]] bool has_surface() const override { return shape_.has_surface(); }
  [[nodiscard]] u64 children(const Grid& grid, const Cube& cube) const override {
    return shape_.children(own(grid), cube);
  }
  [[nodiscard]] u64 voxel_bound(const Grid& grid, const Cube& cube) const override {
    return shape_.voxel_bound(own(grid), cube);
  }
  void fill(const Grid& grid, const Cube& cube, Brick& brick) const override {
    shape_.fill(own(grid), cube, brick);
  }

 private:
  [[nodiscard]] Grid own(const Grid& grid) const {
    return {(grid.origin - offset_) / scale_, grid.voxel_size / scale_, grid.resolution};
  }

  const Shape& shape_;
  double scale_;
  glm::dvec3 offset_;
};

class MovedSource : public Source {
 public:
  MovedSource(std::unique_ptr<Source> source, const Transform& transform, u32 up_axis)
      : source_(std::move(source)),
        transform_(transform),
        for_normals_(glm::transpose(glm::inverse(transform.linear))),
        turns_normals_(transform.linear != glm::dmat3(std::abs(transform.linear[0][0]))),
        up_axis_(up_axis) {
    if (source_->shape() != nullptr) shape_.emplace(*source_->shape(), transform);
  }

  [[nodiscard]] size_t block_count() const override { return source_->block_count(); }
  [[nodiscard]] size_t point_block_count() const override { return source_->point_block_count(); }
  [[nodiscard]] u32 up_axis() const override { return up_axis_; }
  [[nodiscard]] std::vector<Material> materials() const override { return source_->materials(); }
  [[nodiscard]] const Shape* shape() const override { return shape_ ? &*shape_ : nullptr; }
  [[nodiscard]] std::vector<Path> files() const override { return source_->files(); }
  [[nodiscard]] std::optional<double> voxel_size() const override {
    const std::optional<double> side = source_->voxel_size();
    return side ? std::optional(*side * transform_.axis_aligned_scale().value_or(1)) : std::nullopt;
  }
  [[nodiscard]] std::optional<Box> first_cube() const override {
    const std::optional<Box> own = source_->first_cube();
    if (!own || !transform_.axis_aligned_scale()) return std::nullopt;
    Box cube;
    cube.add(moved_point(own->low));
    cube.add(moved_point(own->high));
    return cube;
  }

  void read_block(size_t block, std::vector<Triangle>& triangles) const override {
    const size_t first = triangles.size();
    source_->read_block(block, triangles);
    for (Triangle& triangle : std::span(triangles).subspan(first)) {
      for (glm::dvec3& position : triangle.positions) {
        position = moved_point(position);
        if (!std::isfinite(position.x + position.y + position.z))
          throw Error("an input is scaled or moved past the range of numbers");
      }
      for (u32& normal : triangle.normals) normal = moved_normal(normal);
    }
  }

  void read_points(size_t block, std::vector<Point>& points) const override {
    const size_t first = points.size();
    source_->read_points(block, points);
    for (Point& point : std::span(points).subspan(first)) {
      point.position = moved_point(point.position);
      point.normal = moved_normal(point.normal) & kWhite;
    }
  }

 private:
  [[nodiscard]] glm::dvec3 moved_point(const glm::dvec3& point) const {
    return transform_.linear * point + transform_.offset;
  }
  [[nodiscard]] u32 moved_normal(u32 packed) const {
    if (!turns_normals_ || packed == 0 || packed == NO_NORMAL) return packed;
    const Float4 normal = unpack_normal(packed);
    return normal_or_none(for_normals_ * glm::dvec3(normal[0], normal[1], normal[2]));
  }

  std::unique_ptr<Source> source_;
  Transform transform_;
  glm::dmat3 for_normals_;
  bool turns_normals_;
  u32 up_axis_;
  std::optional<MovedShape> shape_;
};

}  // namespace

std::optional<double> Transform::axis_aligned_scale() const {
  const double scale = largest(glm::abs(linear[0]));
  for (int axis = 0; axis < 3; ++axis) {
    const glm::dvec3 column = glm::abs(linear[axis]);
    if (largest(column) != scale || column.x + column.y + column.z != scale) return std::nullopt;
  }
  return scale;
}

std::unique_ptr<Source> moved(std::unique_ptr<Source> source, const Transform& transform,
                              u32 up_axis, bool keeps_voxels) {
  if (source->voxel_size() && !(keeps_voxels && transform.axis_aligned_scale()))
    source = as_cubes(std::move(source));
  return std::make_unique<MovedSource>(std::move(source), transform, up_axis);
}

}  // namespace octavo
