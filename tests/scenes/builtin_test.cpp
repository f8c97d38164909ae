#include "scenes/procedural/builtin.h"

#include <gtest/gtest.h>

#include <set>

#include "tests/support/meshes.h"

namespace octavo::test {
namespace {

Voxels voxels_of_shape(std::unique_ptr<Source> shape, const BuildOptions& options) {
  Sources sources;
  sources.push_back(std::move(shape));
  return voxels_of(build(std::move(sources), options));
}

// A bound that is too tight would leave columns out.
TEST(Builtin, TerrainCoversEveryColumnAtEveryScale) {
  for (const double side : {1000.0, 30.0, 0.3}) {
    BuildOptions options;
    options.voxel_size = side / 300;
    options.bounds = Box{{1000 - side, 0, 0}, {1000, 220, side}};
    std::set<std::pair<int, int>> columns;
    std::set<int> heights;
    for (const auto& [key, values] : voxels_of_shape(make_terrain(), options)) {
      columns.emplace(key[0], key[2]);
      heights.insert(key[1]);
    }
    EXPECT_EQ(columns.size(), 300U * 300) << side;
    EXPECT_GT(heights.size(), 10U) << side;
  }
}

TEST(Builtin, SpongeIsTheSkinOfAMengerSponge) {
  constexpr int kSide = 81;
  const auto is_solid = [](glm::ivec3 at) {
    if (glm::any(glm::lessThan(at, glm::ivec3(0))) || largest(at) >= kSide) return false;
    for (at /= 3; at != glm::ivec3(0); at /= 3) {
      if (int{at.x % 3 == 1} + int{at.y % 3 == 1} + int{at.z % 3 == 1} >= 2) return false;
    }
    return true;
  };
  const Voxels voxels = voxels_of_shape(make_sponge(), at_resolution(kSide));
  for (int index = 0; index < kSide * kSide * kSide; ++index) {
    const glm::ivec3 at(index % kSide, index / kSide % kSide, index / kSide / kSide);
    bool is_open = false;
    for (const glm::ivec3 step : {glm::ivec3(1, 0, 0), {0, 1, 0}, {0, 0, 1}}) {
      is_open = is_open || !is_solid(at + step) || !is_solid(at - step);
    }
    ASSERT_EQ(voxels.contains({at.x, at.y, at.z}), is_solid(at) && is_open) << index;
  }
}

}  // namespace
}  // namespace octavo::test
