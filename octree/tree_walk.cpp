#include "octree/tree_walk.h"

#include <vector>

namespace octavo {
namespace {

class TreeWalk {
 public:
  TreeWalk(const OctreeFile& file, const TreeVisitor& visitor)
      : file_(file), visitor_(visitor), levels_(file.header().grid().root().level) {}

  void run() {
    visit(file_.header().grid().root(), file_.header().root);
    for (const Level& level : levels_) expect_finished(level);
  }

 private:
  struct Level {
    std::array<u64, PAGE_WORDS> words{};
    u32 page = 0;
    u32 cell_count = 0;
    u32 next_cell = 0;
  };

  void expect_finished(const Level& level) const {
    if (level.next_cell != level.cell_count) {
      throw file_.damage(level.page, fmt::format("cell {} has no parent", level.next_cell));
    }
  }

  Level& seek(u32 level_number, u64 link) {
    Level& level = levels_[level_number];
    if (level.cell_count == 0 || page_of(link) > level.page) {
      expect_finished(level);
      const PageEntry entry = file_.read_page(page_of(link), level.words);
      level.page = page_of(link);
      level.cell_count = entry.cell_count;
      level.next_cell = 0;
      visitor_.page(level.page, entry);
    }
    if (link != u64{level.page} * PAGE_WORDS + u64{level.next_cell} * cell_words(level_number)) {
      throw file_.damage(page_of(link), "it is linked to out of sequence");
    }
    return level;
  }

  void visit(const Cube& cube, Node node) {
    visitor_.node(cube, node);
    Level& level = seek(cube.level - 1, node_link(node));
    for_each_bit(node.mask, [&](u32 bit) {
      const u32 cell = level.next_cell++;
      if (cube.level > 1) {
        visit(cube.child(bit), node_in_page(level.words, cell));
      } else {
        visitor_.leaf({cube.child_corner(bit), level.words[cell], object_bytes(level.words).data(),
                       cell, file_.header().channels});
      }
    });
  }

  const OctreeFile& file_;
  const TreeVisitor& visitor_;
  std::vector<Level> levels_;
};

}  // namespace

void walk_tree(const OctreeFile& file, const TreeVisitor& visitor) {
  TreeWalk(file, visitor).run();
}

}  // namespace octavo
