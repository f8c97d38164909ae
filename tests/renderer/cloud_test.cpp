// The surface that is drawn between points.
#include <gtest/gtest.h>

#include "tests/support/rendering.h"

namespace octavo::test {
namespace {

constexpr double kSide = 300;
constexpr double kEyeHeight = 100;
constexpr u32 kPixels = 300;

struct Cloud : Source {
  void add(const glm::dvec3& position) { points.emplace_back().position = position; }
  [[nodiscard]] size_t point_block_count() const override {
    return divide_up(points.size(), kBlockPoints);
  }
  void read_points(size_t block, std::vector<Point>& out) const override {
    const auto rest = std::span(points).subspan(block * kBlockPoints);
    const auto part = rest.first(std::min(rest.size(), kBlockPoints));
    out.insert(out.end(), part.begin(), part.end());
  }
  [[nodiscard]] u32 up_axis() const override { return 2; }
  [[nodiscard]] File built(const MemoryPlan& plan = {{}, {}}) const {
    Sources sources;
    sources.push_back(std::make_unique<Cloud>(*this));
    return build(std::move(sources), {}, plan);
  }

  std::vector<Point> points;
};

double ground_at(double x, double y) {
  return 4 * std::sin(x / 45) + 3 * std::cos(y / 38) + 0.1 * x;
}
double spacing_at(double x) { return std::pow(10.0, x / kSide); }

// Calls visit(x, y, height) for each pixel of a view from above. A hole has a height of NaN.
template <typename Visit>
void look_down(const OctreeFile& file, const Visit& visit) {
  Camera camera = looking({kSide / 2, kSide / 2, kEyeHeight}, {kSide / 2, kSide / 2, 0});
  camera.ortho_height = 0.9 * kSide;
  const Image image =
      render(file, {camera}, test_settings(Shading::kFlat, 0, {kPixels, kPixels})).images[0];
  for (u32 pixel = 0; pixel < image.pixel_count(); ++pixel) {
    const glm::dvec3 at =
        camera.ray_through(glm::dvec2(pixel % kPixels, pixel / kPixels) + 0.5, image.size).origin;
    visit(at.x, at.y, image.depth(pixel) > 0 ? kEyeHeight - image.depth(pixel) : NAN);
  }
}

Cloud scattered_ground() {
  Random random(1);
  Cloud cloud;
  for (int index = 0; index < kSide * kSide; ++index) {
    const glm::dvec3 at = random.point(0, kSide);
    if (random.between(0, 1) * spacing_at(at.x) * spacing_at(at.x) < 1)
      cloud.add({at.x, at.y, ground_at(at.x, at.y) + random.between(-0.05, 0.05)});
  }
  return cloud;
}

Cloud scan_lines() {
  Cloud cloud;
  for (int line = 0, at = 0; at < 100 * kSide;
       ++line, at += static_cast<int>(100 * spacing_at(at / 100.0))) {
    for (int y = 0; y < kSide; ++y)
      cloud.add({at / 100.0, y + line % 3 * 0.3, ground_at(at / 100.0, y + line % 3 * 0.3)});
  }
  return cloud;
}

TEST(Cloud, GroundIsClosedAndTrueWhereTheSpacingVariesTenfold) {
  for (const Cloud& cloud : {scattered_ground(), scan_lines()}) {
    const OctreeFile file(cloud.built());
    EXPECT_LT(file.header().voxel_size, 1.7);
    double holes = 0;
    double sum = 0;
    double absolute_sum = 0;
    look_down(file, [&](double x, double y, double height) {
      if (std::isnan(height)) return void(holes += 1);
      sum += (height - ground_at(x, y)) / spacing_at(x);
      absolute_sum += std::abs(height - ground_at(x, y)) / spacing_at(x);
    });
    EXPECT_LT(holes / kPixels / kPixels, 0.005);
    EXPECT_NEAR(sum / kPixels / kPixels, 0, 0.02);
    EXPECT_LT(absolute_sum / kPixels / kPixels, 0.1);
  }
}

TEST(Cloud, ParallelWiresStayThinAndWhole) {
  Cloud cloud;
  for (int index = 0; index < kSide * kSide; ++index)
    cloud.add(glm::dvec3(index % 300, index / 300, 0));
  const auto wire_y = [](int wire, double x) { return 100 + 7 * wire + 0.2 * x; };
  for (int index = 0; index < 3 * kSide; ++index)
    cloud.add({index / 3, wire_y(index % 3, std::floor(index / 3.0)), 40});
  double covered = 0;
  look_down(OctreeFile(cloud.built()), [&](double x, double y, double height) {
    ASSERT_NEAR(height, height < 1 ? 0 : 40, height < 1 ? 0.02 : 0.3);
    if (height < 1) return;
    ASSERT_LT(std::min({std::abs(y - wire_y(0, x)), std::abs(y - wire_y(1, x)),
                        std::abs(y - wire_y(2, x))}),
              0.5);
    covered += 1;
  });
  EXPECT_GT(covered / (3 * kPixels), 0.3);
}

TEST(Cloud, ScatteredPointsFormNoSheets) {
  Random random(2);
  Cloud cloud;
  for (int index = 0; index < kSide * kSide; ++index)
    cloud.add(glm::dvec3(index % 300, index / 300, 0));
  for (int index = 0; index < 5000; ++index)
    cloud.add(random.point(0, 60) + glm::dvec3(100, 100, 30));
  EXPECT_LT(OctreeFile(cloud.built()).header().voxel_count, 300 * 300 + 2 * 5000);
}

TEST(Cloud, ItsBytesDependOnNoBudget) {
  const Cloud cloud = scattered_ground();
  EXPECT_EQ(OctreeFile(cloud.built({128 * kMiB, 1})).header().checksum,
            OctreeFile(cloud.built({kGiB, 5})).header().checksum);
}

}  // namespace
}  // namespace octavo::test
