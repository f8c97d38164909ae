#pragma once

#include <array>
#include <optional>

#include "octree/base/io/file.h"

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
  void commit() { commit_all(std::array{this}, true); }
  /// Replaces no earlier file unless all of the new ones are on the disk. Without `syncs_names`, a
  /// power cut soon after may lose a file, but never leaves a part of one.
  static void commit_all(std::span<OutputFile* const> files, bool syncs_names);

  /// Throws if another job on this machine has claimed the name. Without a claim, the last to
  /// commit wins.
  void claim();
  /// Throws if committing would replace one of `inputs`, under whatever name.
  void refuse_to_replace(std::span<const Path> inputs) const;

  /// Throws if committing would replace a file that does not begin as a `kind` does, with `start`.
  void refuse_to_replace_other_than(std::string_view kind, std::span<const u8> start) const;

  /// For a signal handler. Only file systems without nameless files (NFS) have any to remove.
  static void remove_unfinished();
  /// Removes the unfinished files that killed processes left in `folder`.
  static void remove_abandoned(const Path& folder);

 private:
  enum class Name { kNone, kHidden, kFinalUntilRollback, kFinal };

  File create(const Path& given_path);
  void sync();
  void link();
  [[nodiscard]] File open_folder() const;

  Path path_;
  Path unfinished_path_;
  Name name_ = Name::kNone;
  File file_;
  std::optional<File> claim_;
  u64 size_ = 0;
};

}  // namespace octavo
