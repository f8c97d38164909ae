#include "scenes/importers/common/voxel_cubes.h"

namespace octavo {
namespace {

constexpr size_t kBlockCubes = Source::kBlockTriangles / 4;
constexpr size_t kBlocksPerPointBlock = Source::kBlockPoints / kBlockCubes;
// A face on a boundary between cells would belong to the one outside.
constexpr double kHalfSide = 0.5 - 0x1p-14;

class Cubes : public Source {
 public:
  explicit Cubes(std::unique_ptr<Source> model) : model_(std::move(model)) {}

  [[nodiscard]] size_t block_count() const override {
    return model_->point_block_count() * kBlocksPerPointBlock;
  }
  [[nodiscard]] std::optional<Box> first_cube() const override {
    std::vector<Point> voxels;
    for (size_t block = 0; voxels.empty() && block < model_->point_block_count(); ++block)
      model_->read_points(block, voxels);
    if (voxels.empty()) return std::nullopt;
    const double reach = model_->voxel_size().value_or(1) / 2;
    return Box{voxels[0].position - reach, voxels[0].position + reach};
  }
  [[nodiscard]] u32 up_axis() const override { return model_->up_axis(); }
  [[nodiscard]] std::vector<Path> files() const override { return model_->files(); }
  [[nodiscard]] std::vector<Material> materials() const override {
    Material white;
    white.color = kWhite;
    white.is_voxel_face = true;
    return {white};
  }

  void read_block(size_t block, std::vector<Triangle>& triangles) const override {
    std::vector<Point> voxels;
    model_->read_points(block / kBlocksPerPointBlock, voxels);
    const double reach = kHalfSide * model_->voxel_size().value_or(1);
    const size_t first = block % kBlocksPerPointBlock * kBlockCubes;
    for (size_t at = first; at < std::min(first + kBlockCubes, voxels.size()); ++at) {
      const Box box{voxels[at].position - reach, voxels[at].position + reach};
      Triangle triangle;
      triangle.colors.fill(voxels[at].value);
      box.for_each_triangle(
          [&](const auto& corners) { triangles.emplace_back(triangle).positions = corners; });
    }
  }

 private:
  std::unique_ptr<Source> model_;
};

}  // namespace

std::unique_ptr<Source> as_cubes(std::unique_ptr<Source> model) {
  return std::make_unique<Cubes>(std::move(model));
}

}  // namespace octavo
