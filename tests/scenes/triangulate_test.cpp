#include "scenes/importers/common/triangulate.h"

#include <gtest/gtest.h>

#include <numbers>

#include "tests/support/meshes.h"

namespace octavo::test {
namespace {

double covered_area(const std::vector<glm::dvec3>& polygon) {
  std::vector<std::array<u32, 3>> triangles;
  triangulate(polygon, triangles);
  EXPECT_EQ(triangles.size(), polygon.size() - 2);
  double area = 0;
  for (const auto& [a, b, c] : triangles)
    area += glm::length(glm::cross(polygon[b] - polygon[a], polygon[c] - polygon[a])) / 2;
  return area;
}

TEST(Triangulate, StarsInAnyPlaneKeepTheirArea) {
  Random random(1);
  for (int round = 0; round < 200; ++round) {
    const glm::dvec3 u = glm::normalize(random.point(-1, 1));
    const glm::dvec3 v = glm::normalize(glm::cross(u, random.point(-1, 1)));
    std::vector<glm::dvec3> star(static_cast<size_t>(random.whole(4, 60)));
    for (size_t index = 0; index < star.size(); ++index) {
      const double angle =
          2 * std::numbers::pi * static_cast<double>(index) / static_cast<double>(star.size());
      star[index] = (u * std::cos(angle) + v * std::sin(angle)) * random.between(0.1, 1);
    }
    double area = 0;
    for (size_t index = 0; index < star.size(); ++index)
      area += glm::length(glm::cross(star[index], star[(index + 1) % star.size()])) / 2;
    ASSERT_NEAR(covered_area(star), area, 1e-9) << round;
  }
}

TEST(Triangulate, AHoleReachedOverADoubledEdgeStaysOpen) {
  std::vector<glm::dvec3> frame = {{0, 0, 0}, {2, 0, 0}, {4, 0, 0}, {4, 4, 0}, {0, 4, 0}, {0, 0, 0},
                                   {1, 1, 0}, {1, 3, 0}, {3, 3, 0}, {3, 1, 0}, {1, 1, 0}};
  for (size_t start = 0; start < frame.size(); ++start) {
    std::rotate(frame.begin(), frame.begin() + 1, frame.end());
    EXPECT_DOUBLE_EQ(covered_area(frame), 12) << start;
  }
}

TEST(Triangulate, APolygonThatCrossesItselfStillEnds) {
  Random random(2);
  std::vector<glm::dvec3> tangle(200);
  for (glm::dvec3& corner : tangle) corner = random.point(0, 1);
  EXPECT_GT(covered_area(tangle), 0);
}

}  // namespace
}  // namespace octavo::test
