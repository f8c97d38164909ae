// The .octree, .octreenodes and .octreedata of ooc_svo_builder.
#include <map>

#include "octree/base/error.h"
#include "octree/base/io/companion_file.h"
#include "octree/base/io/file_reader.h"
#include "octree/base/text/text_blocks.h"
#include "scenes/importers/common/importers.h"
#include "scenes/importers/common/point_list.h"

namespace octavo {
namespace {

struct OocNode {
  u64 data;  // 0 for none
  u64 first_child;
  std::array<std::int8_t, 8> child_offsets;  // -1 for none, by x + 2y + 4z
};

struct OocData {
  u64 morton_code;
  glm::vec3 color;
  glm::vec3 normal;
};

// Files that were built without colours have one record of zeros for all voxels.
constexpr u64 kRecordsWithoutColors = 2;

File open_beside(const Path& header, const char* extension) {
  const Path path = Path(header).replace_extension(extension);
  return File::open(find_companion(path.parent_path(), path.filename().string()).value_or(path));
}

class TreeReader {
 public:
  TreeReader(const Path& path, std::map<std::string, u64> counts, PointList& voxels)
      : nodes_file_(open_beside(path, ".octreenodes")),
        data_file_(open_beside(path, ".octreedata")),
        data_(data_file_),
        node_count_(counts["n_nodes"]),
        data_count_(counts["n_data"]),
        voxels_(voxels) {
    const u64 side = counts["gridlength"];
    if (!std::has_single_bit(side) || side > kMaxResolution || node_count_ == 0)
      throw Error("{} needs n_nodes, and a gridlength that is a power of two up to {}",
                  path.string(), kMaxResolution);
    // Each level is read in order.
    levels_.reserve(static_cast<size_t>(std::bit_width(side)));
    while (levels_.size() < levels_.capacity()) levels_.emplace_back(nodes_file_);
    levels_[0].expect(node_count_, sizeof(OocNode), "nodes");
    data_.expect(data_count_, sizeof(OocData), "records");
    voxels.other_files = {nodes_file_.name(), data_file_.name()};
    visit(node_count_ - 1, glm::ivec3(0), static_cast<size_t>(std::countr_zero(side)));
    voxels.append(batch_);
  }

 private:
  void visit(u64 index, const glm::ivec3& corner, size_t level) {
    if (index >= node_count_ || ++visits_ > node_count_)
      throw Error("{} is damaged: its nodes are not a tree", nodes_file_.name());
    levels_[level].position = index * sizeof(OocNode);
    const auto node = levels_[level].take<OocNode>();
    if (level == 0) return add_voxel(node.data, corner);
    for (size_t octant = 0; octant < 8; ++octant) {
      if (node.child_offsets[octant] < 0) continue;
      visit(node.first_child + static_cast<u8>(node.child_offsets[octant]),
            2 * corner + glm::ivec3(octant & 1, octant >> 1 & 1, octant >> 2), level - 1);
    }
  }

  void add_voxel(u64 record, const glm::ivec3& cell) {
    if (record == 0) return;
    if (record >= data_count_)
      throw Error("{} is damaged: a voxel's record is past the last", nodes_file_.name());
    data_.position = record * sizeof(OocData);
    const auto data = data_.take<OocData>();
    const u32 normal = normal_or_none(data.normal);
    const bool is_plain = data_count_ <= kRecordsWithoutColors && data.color == glm::vec3(0);
    batch_.push_back({glm::dvec3(cell) + 0.5,
                      is_plain ? glm::vec3(DEFAULT_COLOR & 255) / 255.0F : data.color,
                      (normal != 0 ? normal : NO_NORMAL) & kWhite});
    if (batch_.size() < Source::kBlockPoints) return;
    voxels_.append(batch_);
    batch_.clear();
  }

  File nodes_file_;
  File data_file_;
  std::vector<FileReader> levels_;
  FileReader data_;
  u64 node_count_;
  u64 data_count_;
  u64 visits_ = 0;
  PointList& voxels_;
  std::vector<RawPoint> batch_;
};

}  // namespace

std::unique_ptr<Source> open_ooc_svo(const Path& path, Workspace& workspace) {
  std::map<std::string, u64> counts;
  for_each_line(File::open(path), {}, [&](std::string_view line) {
    const std::string keyword = lower_case(take_word(line));
    if (keyword == "gridlength" || keyword == "n_nodes" || keyword == "n_data")
      counts[keyword] = take_count(line, keyword);
  });
  if (counts.empty()) throw Error("{} is not the header of an ooc_svo_builder tree", path.string());
  auto voxels = std::make_unique<PointList>(workspace.scratch, 1);
  voxels->kind = Point::kExactColor;
  voxels->voxel_side = 1;
  const TreeReader reader(path, counts, *voxels);
  if (voxels->size() == 0) throw NoGeometry("{} has no voxels", path.string());
  return voxels;
}

}  // namespace octavo
