#include "octree/verify.h"

#include <xxhash.h>

#include "octree/slab.h"
#include "octree/tree_walk.h"

namespace octavo {
namespace {

u64 hash_position(u64 position) { return XXH3_64bits(&position, sizeof position); }

// The slabs of the nodes above the current leaf. Rays rely on each to hold all voxels below it.
class SlabCheck {
 public:
  explicit SlabCheck(u32 root_level) : root_level_(root_level) {}

  void enter(const Cube& cube, Node node) {
    const glm::ivec3 normal = slab_normal(node_slab(node));
    ancestors_[cube.level] = {normal, cube.corner + cube.size() / 2,
                              slab_reach(node_slab(node), cube.size())};
  }

  [[nodiscard]] bool holds(const Leaf& leaf) const {
    for (u32 level = 1; level <= root_level_; ++level) {
      const auto& [normal, centre, allowed] = ancestors_[level];
      const auto is_inside = [&, &allowed = allowed](const Reach& reach) {
        return reach.low >= allowed.low && reach.high <= allowed.high;
      };
      if (is_inside(cube_reach(normal, leaf.corner - centre, cell_size(0)))) continue;
      if (!is_inside(leaf_reach(normal, leaf.corner - centre, leaf.mask))) return false;
    }
    return true;
  }

 private:
  struct Ancestor {
    glm::ivec3 normal;
    glm::ivec3 centre;
    Reach allowed;
  };
  u32 root_level_;
  std::array<Ancestor, MAX_ROOT_LEVEL + 1> ancestors_{};
};

bool is_inside_grid(const Leaf& leaf, const Grid& grid) {
  return glm::all(glm::lessThanEqual(leaf.corner + cell_size(0), grid.resolution)) ||
         (leaf.mask & ~grid.children_inside({leaf.corner, 0})) == 0;
}

}  // namespace

void verify(const OctreeFile& file, Reporter& reporter) {
  const Header& header = file.header();
  const Grid grid = header.grid();
  reporter.begin_phase("verifying", header.page_count, "pages");

  u64 page_count = 0;
  u64 voxel_count = 0;
  u64 content_hash = 0;
  u64 leaf_page = 0;
  // If the pages tile the file without gap or overlap, all inner ends cancel in this sum.
  u64 open_ends = hash_position(sizeof(Header)) - hash_position(header.directory_position);
  SlabCheck slabs(grid.root().level);

  TreeVisitor visitor;
  visitor.page = [&](u64 page, const PageEntry& entry) {
    ++page_count;
    content_hash += entry.checksum;
    open_ends += hash_position(entry.position + entry.stored_bytes) - hash_position(entry.position);
    if (entry.level == 0) leaf_page = page;
    reporter.advance(1);
  };
  visitor.node = [&](const Cube& cube, Node node) { slabs.enter(cube, node); };
  visitor.leaf = [&](const Leaf& leaf) {
    const auto fault = [&](std::string_view cause) {
      return file.damage(leaf_page, fmt::format("leaf {} {}", leaf.cell, cause));
    };
    if (leaf.mask == 0) throw fault("is empty");
    if (!is_inside_grid(leaf, grid)) throw fault("lies outside the grid");
    if (!slabs.holds(leaf)) throw fault("lies outside the slab of a node above it");
    voxel_count += count_bits(leaf.mask);
  };
  walk_tree(file, visitor);

  if (page_count != header.page_count) {
    throw Error("{}: the tree reaches {} of {} pages", file.name(), page_count, header.page_count);
  }
  if (voxel_count != header.voxel_count) {
    throw Error("{}: the tree has {} voxels, and the header says {}", file.name(), voxel_count,
                header.voxel_count);
  }
  if (open_ends != 0 || content_hash != header.content_hash) {
    throw Error("{}: its pages are not those that it was written with", file.name());
  }
}

}  // namespace octavo
