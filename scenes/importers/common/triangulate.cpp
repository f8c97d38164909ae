#include "scenes/importers/common/triangulate.h"

#include <algorithm>
#include <glm/vec2.hpp>

namespace octavo {
namespace {

double turn(const glm::dvec2& a, const glm::dvec2& b, const glm::dvec2& c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

// Ear clipping (Meisters, 1975) in the plane that the polygon faces most, anticlockwise.
class EarClipper {
 public:
  EarClipper(std::span<const glm::dvec3> polygon, const glm::dvec3& normal) {
    const int w = largest_axis(glm::abs(normal));
    const int u = (w + (normal[w] < 0 ? 2 : 1)) % 3;
    const auto count = static_cast<u32>(polygon.size());
    for (u32 index = 0; index < count; ++index) {
      const glm::dvec3 point = polygon[index] - polygon[0];
      corners_.push_back(
          {{point[u], point[3 - u - w]}, (index + count - 1) % count, (index + 1) % count});
    }
    for (u32 index = 0; index < count; ++index) {
      if (turn_at(index) <= 0) reflex_.push_back(index);
    }
  }

  void run(std::vector<std::array<u32, 3>>& triangles) {
    u32 tip = 1;
    size_t refused = 0;
    bool is_tangled = false;
    for (size_t left = corners_.size(); left >= 3;) {
      const Corner corner = corners_[tip];
      // A polygon that crosses itself may have no ear. What is left of it becomes a fan.
      is_tangled = is_tangled || refused > left;
      if (left == 3 || is_tangled || is_ear(tip)) {
        triangles.push_back({corner.previous, tip, corner.next});
        corners_[corner.previous].next = corner.next;
        corners_[corner.next].previous = corner.previous;
        corners_[tip].is_clipped = true;
        --left;
        refused = 0;
        // Skipping a corner avoids fans of slivers, and long searches around a spiral.
        tip = is_tangled ? corner.next : corners_[corner.next].next;
      } else {
        ++refused;
        tip = corner.next;
      }
    }
  }

 private:
  struct Corner {
    glm::dvec2 point;
    u32 previous;
    u32 next;
    bool is_clipped = false;
  };

  [[nodiscard]] double turn_at(u32 index) const {
    const Corner& corner = corners_[index];
    return turn(corners_[corner.previous].point, corner.point, corners_[corner.next].point);
  }

  [[nodiscard]] bool is_ear(u32 tip) const {
    if (turn_at(tip) <= 0) return turn_at(tip) == 0;
    const glm::dvec2 a = corners_[corners_[tip].previous].point;
    const glm::dvec2 b = corners_[tip].point;
    const glm::dvec2 c = corners_[corners_[tip].next].point;
    return std::none_of(reflex_.begin(), reflex_.end(), [&](u32 index) {
      const glm::dvec2 p = corners_[index].point;
      return !corners_[index].is_clipped && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 &&
             turn(c, a, p) >= 0 && p != a && p != b && p != c;
    });
  }

  std::vector<Corner> corners_;
  std::vector<u32> reflex_;
};

}  // namespace

void triangulate(std::span<const glm::dvec3> polygon, std::vector<std::array<u32, 3>>& triangles) {
  triangles.clear();
  const auto fan_normal = [&](size_t last) {
    return glm::cross(polygon[last - 1] - polygon[0], polygon[last] - polygon[0]);
  };
  glm::dvec3 normal(0);
  for (size_t last = 2; last < polygon.size(); ++last) normal += fan_normal(last);
  bool fan_is_right = true;
  for (u32 last = 2; last < polygon.size(); ++last) {
    fan_is_right = fan_is_right && glm::dot(fan_normal(last), normal) >= 0;
    triangles.push_back({0, last - 1, last});
  }
  if (fan_is_right) return;
  triangles.clear();
  EarClipper(polygon, normal).run(triangles);
}

}  // namespace octavo
