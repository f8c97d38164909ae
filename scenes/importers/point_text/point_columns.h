// What the columns of a table of points mean.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scenes/importers/common/point_list.h"
#include "scenes/importers/point_text/delimiting.h"

namespace octavo {

struct PointColumns {
  /// By the names in a header line, if it has x, y and z. Throws for latitude and longitude.
  static std::optional<PointColumns> named(std::string_view header, const Delimiting& delimiting);
  /// From a list such as "skip,x,y,z,r,g,b". Throws, naming what is wrong with it.
  static PointColumns listed(std::string_view list);

  [[nodiscard]] Point::Kind kind() const;
  [[nodiscard]] size_t needed_count() const;
  /// The list that listed() takes, for `count` columns.
  [[nodiscard]] std::string describe(size_t count) const;

  using Triple = std::array<size_t, 3>;
  Triple position{0, 1, 2};
  std::optional<Triple> color;
  std::optional<Triple> normal;
  std::optional<size_t> intensity;
};

}  // namespace octavo
