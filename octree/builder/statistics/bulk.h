#pragma once

#include "octree/builder/statistics/mesh_statistics.h"
#include "octree/builder/statistics/point_statistics.h"

namespace octavo {

/// The model without its strays: the outliers, floaters and spikes that lie far from the rest.
struct Bulk {
  Box box;
  double stray_area = 0;  // the shadow area of the triangles that reach outside it
};

/// There is none if the whole is at most twice as large. A model without strays costs no pass over
/// the input, unless it has a few large triangles far from most of its vertices.
std::optional<Bulk> find_bulk(const SourceSet& sources, const MeshStatistics& mesh,
                              const PointStatistics& cloud, Reporter& reporter);

}  // namespace octavo
