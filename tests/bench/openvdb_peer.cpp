#include <openvdb/openvdb.h>
#include <openvdb/tools/MeshToVolume.h>

#include "tests/bench/peers.h"

namespace octavo::bench {

void build_with_openvdb(const std::vector<glm::vec3>& corners, const Path& output) {
  openvdb::initialize();
  std::vector<openvdb::Vec3s> points;
  points.reserve(corners.size());
  for (const glm::vec3& corner : corners) points.emplace_back(corner.x, corner.y, corner.z);
  std::vector<openvdb::Vec3I> triangles;
  for (u32 first = 0; first < corners.size(); first += 3)
    triangles.emplace_back(first, first + 1, first + 2);
  // It calls meshToVolume with UNSIGNED_DISTANCE_FIELD, and unlike that is compiled in the library.
  const auto grid = openvdb::tools::meshToUnsignedDistanceField<openvdb::FloatGrid>(
      *openvdb::math::Transform::createLinearTransform(1), points, triangles, {}, 1);
  openvdb::io::File(output.string()).write({grid});
}

}  // namespace octavo::bench
