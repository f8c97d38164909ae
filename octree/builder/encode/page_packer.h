#pragma once

#include "octree/builder/encode/brick.h"

namespace octavo {

struct FilledPage {
  u64 number = 0;
  u32 level = 0;
  CellRun cells;
  size_t detail_bytes = 0;  // as they lie in the page
};

/// Builds the tree above bricks that arrive in tree order, and gives all cells their addresses.
/// Each level fills one page at a time, so its memory does not grow with the tree.
class PagePacker {
 public:
  PagePacker(u32 root_level, const Encoding& encoding)
      : encoding_(encoding), open_pages_(root_level), parents_(root_level + 1) {}

  /// Appends the pages that became full.
  void add(const BrickRun& run, std::vector<FilledPage>& full_pages);
  /// Appends the remaining pages. Returns the root, which has no children if nothing was added.
  Node finish(std::vector<FilledPage>& full_pages);

 private:
  // A node that is still collecting its children.
  struct Parent {
    glm::ivec3 corner{0};
    u64 mask = 0;
    CellRun children;
    std::vector<Filtered> filtered;
  };

  u64 place(u32 level, const CellSpan& cells, std::vector<FilledPage>& full_pages);
  void add_node(const Cube& cube, Node node, const CellSpan& attributes, const Filtered& filtered,
                std::vector<FilledPage>& full_pages);
  void close_parent(u32 level, std::vector<FilledPage>& full_pages);

  Encoding encoding_;
  std::vector<FilledPage> open_pages_;
  std::vector<Parent> parents_;
  Node root_{};
  u64 page_count_ = 0;
};

}  // namespace octavo
