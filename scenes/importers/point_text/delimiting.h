#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace octavo {

/// How a line of a table is cut into fields.
struct Delimiting {
  /// The way in which `line` begins with three numbers, or has them after some labels.
  static std::optional<Delimiting> of_row(std::string_view line);

  /// Without blanks and quotes around them, and without empty ones at the end.
  void split(std::string_view line, std::vector<std::string_view>& fields) const;
  [[nodiscard]] static std::optional<double> number(std::string_view field);

  char separator = ' ';  // a space stands for any run of blanks
};

}  // namespace octavo
