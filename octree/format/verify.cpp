#include "octree/format/verify.h"

#include <xxhash.h>

#include "octree/base/io/machine.h"
#include "octree/base/io/parallel.h"
#include "octree/format/slab.h"
#include "octree/format/tree_walk.h"

namespace octavo {
namespace {

u64 hash_position(u64 position) { return XXH3_64bits(&position, sizeof position); }

// Rays rely on the slab of each node to hold all voxels below it.
bool is_inside_slabs(const Leaf& leaf) {
  for (u32 level = 1; level < leaf.slabs.size(); ++level) {
    const int size = cell_size(level);
    const glm::ivec3 normal = slab_normal(leaf.slabs[level]);
    const glm::ivec3 from_centre = (leaf.corner & (size - 1)) - size / 2;
    const auto is_inside = [allowed = slab_reach(leaf.slabs[level], size)](const Reach& reach) {
      return reach.low >= allowed.low && reach.high <= allowed.high;
    };
    if (!is_inside(cube_reach(normal, from_centre, cell_size(0))) &&
        !is_inside(leaf_reach(normal, from_centre, leaf.mask)))
      return false;
  }
  return true;
}

bool is_inside_grid(const Leaf& leaf, const Grid& grid) {
  return glm::all(glm::lessThanEqual(leaf.corner + cell_size(0), grid.resolution)) ||
         (leaf.mask & ~grid.children_inside({leaf.corner, 0})) == 0;
}

struct CheckedPage {
  void check(const OctreeFile& file) {
    const Grid grid = file.header().grid();
    u64 count = 0;
    entry = leaves.read(file, [&](const Leaf& leaf) {
      const auto fault = [&](std::string_view cause) {
        return file.damage(leaves.number, fmt::format("leaf {} {}", leaf.cell, cause));
      };
      if (leaf.mask == 0) throw fault("is empty");
      if (!is_inside_grid(leaf, grid)) throw fault("lies outside the grid");
      if (!is_inside_slabs(leaf)) throw fault("lies outside the slab of a node above it");
      count += count_bits(leaf.mask);
    });
    voxel_count = count;
  }

  LeafPage leaves;
  PageEntry entry;
  u64 voxel_count = 0;
};

}  // namespace

void verify(const OctreeFile& file, Reporter& reporter) {
  const Header& header = file.header();
  reporter.begin_phase("verifying", header.page_count, "pages");
  (void)file.metadata();

  u64 page_count = 0;
  u64 voxel_count = 0;
  u64 content_hash = 0;
  // If the pages tile the file without gap or overlap, all inner ends cancel in this sum.
  u64 open_ends =
      hash_position(header.first_page_position()) - hash_position(header.directory_position);
  const auto count_page = [&](const PageEntry& entry) {
    ++page_count;
    content_hash += entry.checksum;
    open_ends += hash_position(entry.position + entry.stored_bytes) - hash_position(entry.position);
    reporter.advance(1);
  };
  with_threads(usable_core_count(), [&] {
    TreeWalk walk(file);
    std::vector<CheckedPage> slots(pipeline_slot_count());
    const auto add_up = [&](size_t slot) {
      for (const PageEntry& entry : slots[slot].leaves.pages_above) count_page(entry);
      count_page(slots[slot].entry);
      voxel_count += slots[slot].voxel_count;
    };
    run_pipeline([&](size_t slot) { return walk.next(slots[slot].leaves); },
                 {{Stage::kParallel, [&](size_t slot) { slots[slot].check(file); }},
                  {Stage::kInOrder, add_up}});
  });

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
