#pragma once

#include "octree/base/io/scratch.h"
#include "octree/builder/encode/page_packer.h"
#include "octree/format/header.h"

namespace octavo {

struct StoredPage {
  /// Compresses. Thread-safe.
  StoredPage(const FilledPage& page, u32 records);

  u64 number;
  PageEntry entry;  // without its position and checksum
  std::vector<u8> bytes;
  u32 channels = 0;  // a bit for each that a cell has
};

/// Writes the file of octree/format/header.h as a stream of pages.
class OctreeWriter {
 public:
  /// `file` is empty, and must outlive the writer.
  OctreeWriter(const File& file, std::string metadata, ScratchSpace& scratch)
      : file_(file),
        metadata_(std::move(metadata)),
        directory_(scratch),
        size_(sizeof(Header) + metadata_.size()) {}

  void add(const StoredPage& page);
  /// Completes `header` with what concerns the pages, and writes it and the directory.
  void finish(Header& header);

 private:
  const File& file_;
  std::string metadata_;
  Scratch directory_;
  u64 size_;
  u64 written_back_size_ = 0;
  u64 content_hash_ = 0;
  u32 channels_ = 0;
};

}  // namespace octavo
