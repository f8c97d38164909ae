#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "octree/format/cell_view.h"
#include "octree/format/octree_file.h"

namespace octavo {

/// A leaf and the page that it lies in, valid during the visit.
struct Leaf {
  glm::ivec3 corner;
  u64 mask;
  u32 cell;
  CellView attributes;
  std::span<const u32> slabs;  // of the nodes above it, by level
};

/// A page of leaves that has not been read yet, and all that the levels above say about them. Most
/// of a file is such pages, and each can go to a thread of its own.
struct LeafPage {
  using Slabs = std::array<u32, MAX_ROOT_LEVEL + 1>;
  struct Parent {
    glm::ivec3 corner;
    u64 mask;
    Slabs slabs;
  };

  /// Throws unless each of the page's leaves has a parent.
  // NOLINTNEXTLINE(modernize-use-nodiscard): the entry is for those who add up the pages
  PageEntry read(const OctreeFile& file, const std::function<void(const Leaf&)>& visit) const;

  u32 number = 0;
  std::vector<Parent> parents;
  std::vector<PageEntry> pages_above;  // that the walk read since the last page of leaves
};

/// Walks the nodes depth first, reading each of their pages once and holding one for each level.
/// Throws unless every node has exactly one parent, and no leaf has two.
class TreeWalk {
 public:
  explicit TreeWalk(const OctreeFile& file);

  /// Replaces `leaves`. Returns false when none is left.
  bool next(LeafPage& leaves);

 private:
  struct Level {
    std::array<u64, PAGE_WORDS> words{};
    std::optional<u32> page;
    u32 cell_count = 0;  // 0 for leaves, whose pages count their own
    u32 next_cell = 0;
    Cube parent;
    u64 children_left = 0;
  };

  void expect_finished(const Level& level) const;
  void enter(const Cube& cube, Node node, LeafPage& leaves);
  void step();

  const OctreeFile& file_;
  std::vector<Level> levels_;
  LeafPage::Slabs slabs_{};
  Cube cube_;  // the node that is next to be entered
  std::optional<Node> node_;
};

/// All leaves in tree order, on the caller's thread. `on_pages` hears how many more were read.
void for_each_leaf(
    const OctreeFile& file, const std::function<void(const Leaf&)>& visit,
    const std::function<void(u64)>& on_pages = [](u64) {});

}  // namespace octavo
