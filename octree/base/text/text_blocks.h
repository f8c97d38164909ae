// Reading text files in blocks of whole lines, which threads can then parse independently.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "octree/base/io/file.h"
#include "octree/base/text/words.h"

namespace octavo {

struct TextOptions {
  u64 start = 0;
  size_t max_line_bytes = size_t{1} << 20;
  bool joins_lines = false;  // that end in a backslash
};

/// Lines end in LF, CRLF or CR. A UTF-8 BOM is skipped.
class TextBlocks {
 public:
  /// Throws for UTF-16.
  explicit TextBlocks(const File& file, const TextOptions& options = {});

  /// Replaces `block`. Returns false at the end of the file.
  bool next(std::string& block);

  [[nodiscard]] const File& file() const { return file_; }
  [[nodiscard]] const TextOptions& options() const { return options_; }
  [[nodiscard]] u64 position() const { return position_; }

 private:
  const File& file_;
  TextOptions options_;
  u64 position_ = 0;
};

/// The lines of one block.
class Lines {
 public:
  Lines(std::string& block, bool joins_lines)
      : block_(block),
        joins_lines_(joins_lines),
        has_returns_(block.find('\r') != std::string::npos) {}

  /// Joins continued lines by blanking the break in the block.
  bool next(std::string_view& line);
  /// Where the last line started, counted from 0 in the block.
  [[nodiscard]] u32 index() const { return index_; }
  [[nodiscard]] u32 count() const { return count_; }

 private:
  std::string& block_;
  bool joins_lines_;
  bool has_returns_;
  size_t position_ = 0;
  u32 index_ = 0;
  u32 count_ = 0;
};

/// For files that are small, or that one thread must read. An Error from `visit` gets the file's
/// name and the line's number.
void for_each_line(const File& file, const TextOptions& options,
                   const std::function<void(std::string_view)>& visit);

}  // namespace octavo
