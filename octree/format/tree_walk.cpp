#include "octree/format/tree_walk.h"

namespace octavo {
namespace {

Error orphan(const OctreeFile& file, u32 page, u32 cell) {
  return file.damage(page, fmt::format("cell {} has no parent", cell));
}

}  // namespace

// The parents' own pages were checked, so their leaves are all among this page's cells.
PageEntry LeafPage::read(const OctreeFile& file,
                         const std::function<void(const Leaf&)>& visit) const {
  std::array<u64, PAGE_WORDS> words;
  const PageEntry entry = file.read_page(number, words);
  const CellView::Layout layout(file.header());
  const size_t levels = file.header().grid().root().level + 1;
  u32 cell = 0;
  for (const Parent& parent : parents) {
    for_each_bit(parent.mask, [&](u32 bit) {
      visit({Cube{parent.corner, 1}.child_corner(bit),
             words[cell],
             cell,
             {layout, object_bytes(words).data(), cell, words[cell]},
             std::span(parent.slabs).first(levels)});
      ++cell;
    });
  }
  if (cell != entry.cell_count) throw orphan(file, number, cell);
  return entry;
}

TreeWalk::TreeWalk(const OctreeFile& file)
    : file_(file),
      levels_(file.header().grid().root().level),
      cube_(file.header().grid().root()),
      node_(file.header().root) {}

void TreeWalk::expect_finished(const Level& level) const {
  if (level.page && level.next_cell < level.cell_count)
    throw orphan(file_, *level.page, level.next_cell);
}

void TreeWalk::enter(const Cube& cube, Node node, LeafPage& leaves) {
  const u64 link = node_link(node);
  Level& level = levels_[cube.level - 1];
  if (page_of(link) > level.page) {
    expect_finished(level);
    level.page = page_of(link);
    level.next_cell = 0;
    if (cube.level > 1)
      level.cell_count =
          leaves.pages_above.emplace_back(file_.read_page(page_of(link), level.words)).cell_count;
  }
  if (page_of(link) != level.page ||
      word_in_page(link) != level.next_cell * cell_words(cube.level - 1))
    throw file_.damage(page_of(link), "it is linked to out of sequence");
  slabs_[cube.level] = node_slab(node);
  if (cube.level > 1) {
    level.parent = cube;
    level.children_left = node.mask;
  } else {
    level.next_cell += count_bits(node.mask);
    leaves.number = page_of(link);
    leaves.parents.push_back({cube.corner, node.mask, slabs_});
  }
}

// To the next node in depth-first order, if there is one.
void TreeWalk::step() {
  node_.reset();
  for (Level& level : levels_) {
    if (level.children_left == 0) continue;
    cube_ = level.parent.child(lowest_bit(level.children_left));
    level.children_left &= level.children_left - 1;
    node_ = node_in_page(level.words, level.next_cell++);
    return;
  }
  for (const Level& level : levels_) expect_finished(level);
}

bool TreeWalk::next(LeafPage& leaves) {
  leaves.parents.clear();
  leaves.pages_above.clear();
  for (; node_; step()) {
    const Node node = *node_;
    if (cube_.level == 1 && !leaves.parents.empty() && page_of(node_link(node)) != leaves.number)
      break;
    enter(cube_, node, leaves);
  }
  return !leaves.parents.empty();
}

void for_each_leaf(const OctreeFile& file, const std::function<void(const Leaf&)>& visit,
                   const std::function<void(u64)>& on_pages) {
  TreeWalk walk(file);
  for (LeafPage leaves; walk.next(leaves); on_pages(1 + leaves.pages_above.size()))
    leaves.read(file, visit);
}

}  // namespace octavo
