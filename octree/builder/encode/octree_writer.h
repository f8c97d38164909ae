#pragma once

#include "octree/base/io/scratch.h"
#include "octree/builder/encode/page_packer.h"
#include "octree/format/header.h"

namespace octavo {

struct StoredPage {
  /// Compresses. Thread-safe.
  StoredPage(const FilledPage& page, u32 channels);

  u64 number;
  PageEntry entry;  // without its position and checksum
  std::vector<u8> bytes;
};

/// Writes the file of octree/format/header.h as a stream of pages.
class OctreeWriter {
 public:
  /// `file` is empty, and must outlive the writer. `header` has its final version.
  OctreeWriter(const File& file, const Header& header, ScratchSpace& scratch)
      : file_(file), directory_(scratch), size_(header.stored_bytes()) {}

  void add(const StoredPage& page);
  /// Completes `header` with what concerns the pages, and writes it and the directory.
  void finish(Header& header);

 private:
  const File& file_;
  Scratch directory_;
  u64 size_;
  u64 written_back_size_ = 0;
  u64 content_hash_ = 0;
};

}  // namespace octavo
