#pragma once

#include <functional>

#include "octree/base/reporter.h"
#include "scenes/importers/ply/ply_header.h"

namespace octavo {

/// The values of each property of one item of an element.
using PlyRow = std::span<const std::span<const double>>;

/// Calls visit(element, row) for each item in the order of the file, whatever its encoding. An
/// Error from `visit` gets the file's name and the place.
void for_each_ply_row(const File& file, const PlyHeader& header, Reporter& reporter,
                      const std::function<void(const PlyHeader::Element&, PlyRow)>& visit);

}  // namespace octavo
