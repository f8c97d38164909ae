#pragma once

#include "scenes/importers/common/importers.h"
#include "scenes/importers/point_text/point_columns.h"

namespace octavo {

/// As open_point_text(), with columns that the user may have named.
std::unique_ptr<Source> open_point_table(const Path& path,
                                         const std::optional<PointColumns>& columns,
                                         Workspace& workspace);

}  // namespace octavo
