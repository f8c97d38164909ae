#pragma once

#include "octree/builder/input/source.h"

namespace octavo {

/// Mountains and lakes over the square from 0 to 1000 in X and Z, with detail down to any voxel.
std::unique_ptr<Source> make_terrain();

/// A Menger sponge in the unit cube, with as many levels as the voxels can show.
std::unique_ptr<Source> make_sponge();

/// A source that is nothing but a shape.
class ShapeSource : public Source, public Shape {
 public:
  [[nodiscard]] const Shape* shape() const final { return this; }
};

}  // namespace octavo
