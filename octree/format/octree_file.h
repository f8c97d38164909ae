#pragma once

#include <atomic>

#include "octree/base/error.h"
#include "octree/base/io/file.h"
#include "octree/base/text/json.h"
#include "octree/format/header.h"
#include "octree/format/page_codec.h"

namespace octavo {

/// An octree file, open for reading from any number of threads. Opening reads the header alone.
/// Nothing is returned unchecked: damage throws an Error that names the page.
class OctreeFile {
 public:
  explicit OctreeFile(File file);
  explicit OctreeFile(const Path& path) : OctreeFile(File::open(path)) {}

  /// True if the file starts as an octree file does, whatever its name.
  static bool has_magic(const Path& path);

  [[nodiscard]] const Header& header() const { return header_; }
  [[nodiscard]] const std::string& name() const { return file_.name(); }
  [[nodiscard]] u64 bytes_read() const { return bytes_read_; }
  /// Reads it from the file.
  [[nodiscard]] Json metadata() const;

  /// Every link in the page leads to whole cells of the next lower level, so a walk from the root
  /// through pages from here stays inside them and ends.
  PageEntry read_page(u64 page, PageWords words) const;

  /// The error for a fault that a caller finds in a page.
  [[nodiscard]] Error damage(u64 page, std::string_view cause) const;

 private:
  void check_header() const;
  [[nodiscard]] PageEntry read_entry(u64 page) const;
  void check_links(std::span<const u64> nodes, u32 level) const;

  File file_;
  Header header_;
  mutable std::atomic<u64> bytes_read_ = 0;
};

}  // namespace octavo
