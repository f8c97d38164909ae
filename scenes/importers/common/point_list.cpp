#include "scenes/importers/common/point_list.h"

#include "octree/base/color.h"

namespace octavo {

u32 normal_or_none(const glm::dvec3& direction) {
  const glm::vec3 scaled = direction / largest(glm::abs(direction));
  return std::isfinite(scaled.x + scaled.y + scaled.z)
             ? pack_normal(Float4{scaled.x, scaled.y, scaled.z, 0})
             : 0;
}

void PointList::append(const std::vector<RawPoint>& points) {
  for (const RawPoint& point : points) color_range_.add(point.values);
  points_.append(points);
}

void PointList::read_points(size_t block, std::vector<Point>& points) const {
  thread_local std::vector<RawPoint> raw;
  points_.read_items(block * kBlockPoints * sizeof(RawPoint),
                     std::min<u64>(kBlockPoints, size() - block * kBlockPoints), raw);
  for (const RawPoint& point : raw) points.push_back(point.cooked(kind, white));
}

}  // namespace octavo
