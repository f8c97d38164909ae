#pragma once

#include <optional>
#include <string_view>

#include "octree/base/io/file.h"

namespace octavo {

/// Finds a file that a model in `directory` names, as its author's system would have: with
/// backslashes, quotes or other letter case, or by the end of a path that exists only there.
std::optional<Path> find_companion(const Path& directory, std::string_view written_name);

}  // namespace octavo
