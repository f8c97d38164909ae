#pragma once

#include "scenes/importers/point_text/point_columns.h"

namespace octavo {

/// The numbers in some rows of a table, each as long as the others, from its first column of
/// numbers.
using NumberRows = std::vector<std::vector<double>>;

/// Whether the first of at least four columns looks like the points' numbers.
bool begins_with_numbering(const NumberRows& rows);

/// What the columns of a table without a header mean, going by its values. The rows begin at column
/// `first`. Throws, naming the readings, if there is more than one. In PTS files, an intensity
/// comes before the colour.
PointColumns guess_columns(const NumberRows& rows, size_t first, bool is_pts);

}  // namespace octavo
