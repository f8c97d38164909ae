#include "octree/base/error.h"
#include "octree/base/text/tally.h"
#include "scenes/importers/common/importers.h"
#include "scenes/importers/vox/vox_scene.h"

namespace octavo {
namespace {

constexpr u64 kMaxVoxels = u64{1} << 32;

class VoxSource : public Source {
 public:
  explicit VoxSource(const Path& path) : path_(path), scene_(File::open(path)) {
    u64 voxels = 0;
    for (const VoxScene::Instance& instance : scene_.instances) {
      voxels += scene_.models[instance.model].count;
      first_blocks_.push_back(first_blocks_.back() +
                              divide_up(scene_.models[instance.model].count, kBlockPoints));
    }
    if (voxels == 0) throw NoGeometry("{} has no visible voxels", path.string());
    if (voxels > kMaxVoxels)
      throw Error("{}: its instances have {} voxels, and the limit is {}", path.string(), voxels,
                  kMaxVoxels);
  }

  [[nodiscard]] size_t point_block_count() const override { return first_blocks_.back(); }
  [[nodiscard]] std::optional<double> voxel_size() const override { return 1; }
  [[nodiscard]] u32 up_axis() const override { return 2; }
  [[nodiscard]] bool has_materials() const { return scene_.has_materials; }

  void read_points(size_t block, std::vector<Point>& points) const override {
    const size_t index = range_of(first_blocks_, block);
    const VoxScene::Instance& instance = scene_.instances[index];
    const VoxScene::Model& model = scene_.models[instance.model];
    const u64 first = (block - first_blocks_[index]) * kBlockPoints;
    std::vector<std::array<u8, 4>> voxels(std::min<u64>(kBlockPoints, model.count - first));
    File::open(path_).read(model.position + 4 * first, writable_bytes_of(std::span(voxels)));
    for (const auto& [x, y, z, color] : voxels) {
      points.push_back({instance.rotation * (glm::dvec3(x, y, z) + 0.5) + instance.translation,
                        scene_.palette[color], NO_NORMAL, Point::kExactColor});
    }
  }

 private:
  Path path_;
  VoxScene scene_;
  std::vector<size_t> first_blocks_{0};
};

}  // namespace

std::unique_ptr<Source> open_vox(const Path& path, Workspace& workspace) {
  auto source = std::make_unique<VoxSource>(path);
  UnreadFeatures unread;
  if (source->has_materials()) unread.add("glass, metal and lamps");
  unread.report(workspace.reporter, path.string());
  return source;
}

}  // namespace octavo
