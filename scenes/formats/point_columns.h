// What the columns of a table of points mean.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scenes/point_list.h"

namespace octavo {

/// How a line is cut into fields.
struct Delimiting {
  /// The way in which `line` begins with three numbers, or has them after some labels.
  static std::optional<Delimiting> of_row(std::string_view line);

  /// Without blanks and quotes around them, and without empty ones at the end.
  void split(std::string_view line, std::vector<std::string_view>& fields) const;
  [[nodiscard]] static std::optional<double> number(std::string_view field);

  char separator = ' ';  // a space stands for any run of blanks
};

struct PointColumns {
  /// By the names in a header line, if it has x, y and z. Throws for latitude and longitude.
  static std::optional<PointColumns> named(std::string_view header, const Delimiting& delimiting);
  /// By the number of columns and the values in some rows, which have as many each.
  static PointColumns judged(const std::vector<std::vector<double>>& rows, bool is_pts);

  [[nodiscard]] Point::Kind kind() const;
  [[nodiscard]] size_t needed_count() const;
  /// For a message: "x y z r g b", with a dash for each of `count` that is not used.
  [[nodiscard]] std::string describe(size_t count) const;

  using Triple = std::array<size_t, 3>;
  Triple position{0, 1, 2};
  std::optional<Triple> color;
  std::optional<Triple> normal;
  std::optional<size_t> intensity;
};

}  // namespace octavo
