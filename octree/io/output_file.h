#pragma once

#include "octree/io/file.h"

namespace octavo {

/// A file that appears under its name only when committed: whole and synced, in one step. Until
/// then an earlier file of that name is untouched. The constructor fails if the place is not
/// writable, so create it before the work.
class OutputFile {
 public:
  explicit OutputFile(const Path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  [[nodiscard]] const File& file() const { return file_; }
  [[nodiscard]] const Path& path() const { return path_; }

  void append(std::span<const u8> bytes);
  void append(std::string_view text) { append(bytes_of(std::span(text))); }
  /// Without `syncs_name`, a power cut soon after may lose the file, but never leaves a part of it.
  void commit(bool syncs_name = true);

  /// Throws if committing would replace one of `inputs`, under whatever name.
  void refuse_to_replace(std::span<const Path> inputs) const;

  /// For a signal handler. Only file systems without nameless files (NFS) have any to remove.
  static void remove_unfinished();

 private:
  File create(const Path& given_path);

  Path path_;
  Path unfinished_path_;
  bool has_name_ = false;
  File file_;
  u64 size_ = 0;
};

}  // namespace octavo
