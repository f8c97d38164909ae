// Reading text files in blocks of whole lines, which threads can then parse independently.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "octree/io/file.h"

namespace octavo {

/// Lines end in LF, CRLF or CR, and a backslash before the end joins two. A UTF-8 BOM is skipped.
class TextBlocks {
 public:
  static constexpr size_t kMaxLineBytes = size_t{1} << 20;

  /// Throws for UTF-16.
  explicit TextBlocks(const File& file, size_t max_line_bytes = kMaxLineBytes);

  /// Replaces `block`. Returns false at the end of the file.
  bool next(std::string& block);

 private:
  const File& file_;
  size_t max_line_bytes_;
  u64 position_ = 0;
};

/// The lines of one block.
class Lines {
 public:
  explicit Lines(std::string& block)
      : block_(block), has_returns_(block.find('\r') != std::string::npos) {}

  /// Joins continued lines by blanking the break in the block.
  bool next(std::string_view& line);
  /// Where the last line started, counted from 0 in the block.
  [[nodiscard]] u32 index() const { return index_; }
  [[nodiscard]] u32 count() const { return count_; }

 private:
  std::string& block_;
  bool has_returns_;
  size_t position_ = 0;
  u32 index_ = 0;
  u32 count_ = 0;
};

/// For files that are small, or that one thread must read. An Error from `visit` gets the file's
/// name and the line's number.
void for_each_line(const File& file, size_t max_line_bytes,
                   const std::function<void(std::string_view)>& visit);

inline bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }

inline void skip_blanks(std::string_view& text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
}

inline std::string_view trimmed(std::string_view text) {
  skip_blanks(text);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// Removes and returns the next run of non-blanks. It is empty at the end and at a `#` comment.
inline std::string_view take_word(std::string_view& text) {
  skip_blanks(text);
  size_t length = 0;
  while (length < text.size() && !is_blank(text[length]) && text[length] != '#') ++length;
  const std::string_view word = text.substr(0, length);
  text.remove_prefix(length);
  return word;
}

/// Removes the next word and returns its value, or nothing at the end. Throws, quoting the word,
/// unless it is a finite number.
std::optional<double> take_number(std::string_view& text);

/// A user's text, shortened and with control characters escaped, in quotes.
std::string quoted_text(std::string_view text);

}  // namespace octavo
