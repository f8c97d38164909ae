#include "tests/support/forest.h"

#include <numbers>

#include "tests/support/meshes.h"

namespace octavo::test {
namespace {

constexpr int kSpacing = 256;
constexpr int kLeaves = 4000;
constexpr int kTrunkSides = 8;

class Forest : public Source {
 public:
  Forest(int side, double leaf_size)
      : rows_(static_cast<size_t>(side / kSpacing)), leaf_size_(leaf_size) {}

  [[nodiscard]] size_t block_count() const override { return rows_ * rows_; }
  [[nodiscard]] std::vector<Material> materials() const override {
    return Mesh().use(0x507080).use(0x304058).use(0x38A050).palette;
  }

  void read_block(size_t block, std::vector<Triangle>& triangles) const override {
    Random random(static_cast<u32>(block));
    const glm::dvec3 corner = glm::dvec3(block % rows_, 0, block / rows_) * double{kSpacing};
    const glm::dvec3 foot =
        corner + glm::dvec3(random.between(100, 156), 0, random.between(100, 156));
    const glm::dvec3 trunk(0, random.between(140, 220), 0);
    Mesh tree;
    tree.use(0).add_quad(corner, {0, 0, kSpacing}, {kSpacing, 0, 0}).use(0);
    const auto around = [&](int side) {
      const double angle = 2 * std::numbers::pi * (side % kTrunkSides) / kTrunkSides;
      return foot + glm::dvec3(std::cos(angle), 0, std::sin(angle)) * 5.0;
    };
    for (int side = 0; side < kTrunkSides; ++side) {
      tree.add_triangle(around(side), around(side) + trunk, around(side + 1) + trunk);
      tree.add_triangle(around(side), around(side + 1) + trunk, around(side + 1));
    }
    tree.use(0);
    for (int leaves = 0; leaves < kLeaves;) {
      const glm::dvec3 place = random.point(-1, 1);
      if (glm::length(place) > 1) continue;
      const glm::dvec3 centre = foot + trunk + place * 90.0;
      const glm::dvec3 along = glm::normalize(random.point(-1, 1)) * leaf_size_;
      const glm::dvec3 across =
          glm::normalize(glm::cross(along, random.point(-1, 1))) * (leaf_size_ / 2);
      tree.add_triangle(centre - across, centre + across, centre + along);
      ++leaves;
    }
    triangles.insert(triangles.end(), tree.triangles.begin(), tree.triangles.end());
  }

 private:
  size_t rows_;
  double leaf_size_;
};

}  // namespace

std::unique_ptr<Source> make_forest(int side, double leaf_size) {
  return std::make_unique<Forest>(side, leaf_size);
}

}  // namespace octavo::test
