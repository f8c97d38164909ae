#pragma once

#include "octree/build/points/census.h"
#include "octree/build/survey.h"

namespace octavo {

/// The model without its strays: the outliers, floaters and spikes that lie far from the rest.
struct Bulk {
  Box box;
  double stray_area = 0;  // the shadow area of the triangles that reach outside it
};

/// There is none if the whole is at most twice as large. A model without strays costs no pass over
/// the input, unless it has a few large triangles far from most of its vertices.
std::optional<Bulk> find_bulk(const SourceSet& sources, const Survey& survey, const Census& census,
                              Reporter& reporter);

}  // namespace octavo
