#pragma once

#include "octree/base/color.h"
#include "octree/builder/input/source.h"
#include "scenes/importers/common/color_range.h"

namespace octavo {

/// A point as a file has it, before the range of the file's colours is known.
struct RawPoint {
  glm::dvec3 position{0};
  glm::vec3 values{0};  // its colour, or its intensity first
  u32 normal : 24 = 0;
  Point::Omission omission : 8 = Point::kNotFinite;

  void set_normal(u32 packed) { normal = packed & kWhite; }
  void leave_out(Point::Omission reason) {
    position.x = std::numeric_limits<double>::quiet_NaN();
    omission = reason;
  }

  /// `white` is the top of the colours' range.
  [[nodiscard]] Point cooked(Point::Kind kind, float white) const {
    Point point{position, std::bit_cast<u32>(values.x), normal, kind, omission};
    if (kind > Point::kExactColor) return point;
    const Float4 scaled = Float4{values.x, values.y, values.z, 0} * (255 / white) + 0.5F;
    const Float4 above_zero = scaled > Float4{} ? scaled : Float4{};
    point.value =
        pack_bytes(__builtin_convertvector(above_zero < 255 ? above_zero : Float4{} + 255, Int4));
    return point;
  }
};

/// From a direction of any length, or 0 if it has none.
u32 normal_or_none(const glm::dvec3& direction);

/// Points in scratch space, for formats that cannot be read in any order.
class PointList : public Source {
 public:
  PointList(ScratchSpace& space, u32 up) : points_(space), up_axis_(up) {}

  void append(const std::vector<RawPoint>& points);
  [[nodiscard]] u64 size() const { return points_.size() / sizeof(RawPoint); }
  [[nodiscard]] const ColorRange& color_range() const { return color_range_; }

  [[nodiscard]] size_t point_block_count() const override {
    return divide_up(size(), kBlockPoints);
  }
  void read_points(size_t block, std::vector<Point>& points) const override;
  [[nodiscard]] std::optional<double> voxel_size() const override { return voxel_side; }
  [[nodiscard]] u32 up_axis() const override { return up_axis_; }
  [[nodiscard]] std::vector<Path> files() const override { return other_files; }

  Point::Kind kind = Point::kBare;
  float white = 1;
  std::optional<double> voxel_side;
  std::vector<Path> other_files;

 private:
  Scratch points_;
  u32 up_axis_;
  ColorRange color_range_;
};

}  // namespace octavo
