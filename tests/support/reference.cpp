#include "tests/support/reference.h"

#include <algorithm>

namespace octavo::test {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// The separating axis test.
bool touches(const Corners& triangle, const Box& box) {
  const Corners edges = {triangle[1] - triangle[0], triangle[2] - triangle[1],
                         triangle[0] - triangle[2]};
  const auto separates = [&](const glm::dvec3& axis) {
    const auto [low, high] = std::minmax({glm::dot(axis, triangle[0] - box.centre()),
                                          glm::dot(axis, triangle[1] - box.centre()),
                                          glm::dot(axis, triangle[2] - box.centre())});
    const double radius = glm::dot(glm::abs(axis), box.extent()) / 2;
    return low > radius || high < -radius;
  };
  if (separates(glm::cross(edges[0], edges[1]))) return false;
  for (const glm::dvec3& axis : Corners{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}) {
    if (separates(axis)) return false;
    for (const glm::dvec3& edge : edges) {
      if (separates(glm::cross(axis, edge))) return false;
    }
  }
  return true;
}

}  // namespace

std::set<VoxelKey> reference_voxelise(const std::vector<Triangle>& triangles, int side, double low,
                                      double high) {
  std::set<VoxelKey> voxels;
  for (const Triangle& triangle : triangles) {
    const glm::ivec3 first = glm::max(glm::ivec3(triangle.bounds().low) - 1, 0);
    const glm::ivec3 last = glm::min(glm::ivec3(triangle.bounds().high) + 1, side - 1);
    for (int z = first.z; z <= last.z; ++z) {
      for (int y = first.y; y <= last.y; ++y) {
        for (int x = first.x; x <= last.x; ++x) {
          const glm::dvec3 corner(x, y, z);
          if (touches(triangle.positions, {corner + low, corner + high})) voxels.insert({x, y, z});
        }
      }
    }
  }
  return voxels;
}

std::vector<double> reference_depths(const std::vector<Triangle>& triangles, const Camera& camera,
                                     glm::uvec2 size) {
  std::vector<double> depths;
  for (u32 pixel = 0; pixel < size.x * size.y; ++pixel) {
    const auto [origin, direction] =
        camera.ray_through(glm::dvec2(pixel % size.x, pixel / size.x) + 0.5, size);
    double nearest = kInfinity;
    for (const Triangle& triangle : triangles) {
      const auto& [a, b, c] = triangle.positions;
      const glm::dvec3 across = glm::cross(direction, c - a);
      const double volume = glm::dot(b - a, across);
      const double u = glm::dot(origin - a, across) / volume;
      if (!(u >= 0 && u <= 1)) continue;
      const glm::dvec3 along = glm::cross(origin - a, b - a);
      const double v = glm::dot(direction, along) / volume;
      const double t = glm::dot(c - a, along) / volume;
      if (v >= 0 && u + v <= 1 && t > 0) nearest = std::min(nearest, t);
    }
    depths.push_back(nearest < kInfinity ? nearest : 0);
  }
  return depths;
}

double entry_distance(const WorldRay& ray, const Box& box) {
  double enter = 0;
  double leave = kInfinity;
  for (int axis = 0; axis < 3; ++axis) {
    const double low = box.low[axis] - ray.origin[axis];
    const double high = box.high[axis] - ray.origin[axis];
    const double speed = ray.direction[axis];
    if (speed == 0) {
      if (low > 0 || high <= 0) return kInfinity;
      continue;
    }
    enter = std::max(enter, std::min(low / speed, high / speed));
    leave = std::min(leave, std::max(low / speed, high / speed));
  }
  if (enter > leave) return kInfinity;
  return enter;
}

ReferenceTracer::ReferenceTracer(const Voxels& voxels) {
  for (const auto& [key, values] : voxels) {
    Cluster& cluster = clusters_[{key[0] / 20, key[1] / 20, key[2] / 20}];
    cluster.corners.push_back(corner_of(key));
    cluster.box.add({corner_of(key), corner_of(key) + 1.0});
  }
}

double ReferenceTracer::distance(const WorldRay& ray, double margin) const {
  double nearest = kInfinity;
  for (const auto& [key, cluster] : clusters_) {
    if (entry_distance(ray, {cluster.box.low - margin, cluster.box.high + margin}) >= nearest)
      continue;
    for (const glm::dvec3& corner : cluster.corners) {
      nearest = std::min(nearest, entry_distance(ray, {corner - margin, corner + 1.0 + margin}));
    }
  }
  return nearest;
}

}  // namespace octavo::test
