// Taking a line of text apart.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "kernels/shared/types.h"

namespace octavo {

inline bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }

inline void skip_blanks(std::string_view& text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
}

inline std::string_view trimmed(std::string_view text) {
  skip_blanks(text);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// Whether the `#` at `at` is part of a number that is not finite, as Microsoft's C library wrote
/// those: 1.#QNAN, -1.#IND00, 1.#INF.
inline bool is_in_nan(std::string_view text, size_t at) {
  return at >= 2 && text.substr(at - 2, 3) == "1.#" && at + 1 < text.size() &&
         std::string_view("QSIJRqsi").find(text[at + 1]) != std::string_view::npos;
}

/// Removes and returns the next run of non-blanks. It is empty at the end and at a `#` comment.
inline std::string_view take_word(std::string_view& text) {
  skip_blanks(text);
  size_t length = 0;
  while (length < text.size() && !is_blank(text[length]) &&
         (text[length] != '#' || is_in_nan(text, length)))
    ++length;
  const std::string_view word = text.substr(0, length);
  text.remove_prefix(length);
  return word;
}

/// Removes the next word and returns its value, or nothing at the end. Throws, quoting the word,
/// unless it is a number, and by default a finite one.
std::optional<double> take_number(std::string_view& text, bool may_be_any = false);
/// The same for a whole number from 0, which `owner` needs.
u64 take_count(std::string_view& text, std::string_view owner);

/// A user's text, shortened and with control characters escaped, in quotes.
std::string quoted_text(std::string_view text);

}  // namespace octavo
