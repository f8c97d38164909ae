#pragma once

#include "octree/base/reporter.h"
#include "scenes/importers/point_text/point_columns.h"

namespace octavo {

/// Whether a trimmed line of a table is empty or a comment.
bool is_comment(std::string_view line);

/// What the start of a text file of points tells about the rest.
struct PointTable {
  /// `given` overrides a header. Throws if the file is no table of points, or an ambiguous one.
  PointTable(const File& file, const std::optional<PointColumns>& given, Reporter& reporter);

  Delimiting delimiting;
  PointColumns columns;
  u64 start = 0;        // of the first row
  u64 first_row = 0;    // its line
  size_t row_size = 0;  // the fields up to its last number, if the columns were guessed
  std::string header;
};

}  // namespace octavo
