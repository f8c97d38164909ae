#pragma once

#include "octree/builder/encode/page_packer.h"
#include "octree/format/octree_file.h"

namespace octavo::test {

/// An octree file taken apart, so that a test can write it back wrong but with valid checksums.
struct Forgery {
  explicit Forgery(const OctreeFile& file);

  /// Of the first node on the first page of `level`.
  u64& first_link(u32 level);
  FilledPage& first_page(u32 level);
  /// Adds to the number of every page, and to every link. The pages before are never written.
  void move_pages_by(u64 count);
  [[nodiscard]] File write() const;

  Header header;
  std::vector<FilledPage> pages;
};

}  // namespace octavo::test
