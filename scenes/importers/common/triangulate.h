#pragma once

#include <array>
#include <span>
#include <vector>

#include "octree/format/grid.h"

namespace octavo {

/// Replaces `triangles` by the n - 2 triangles of a roughly planar polygon, as indices into it and
/// with its winding. It may be concave, and may reach its holes over doubled edges.
void triangulate(std::span<const glm::dvec3> polygon, std::vector<std::array<u32, 3>>& triangles);

}  // namespace octavo
