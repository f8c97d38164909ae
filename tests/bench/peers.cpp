#include "tests/bench/peers.h"

namespace octavo::bench {

std::vector<glm::vec3> read_corners(const BuildRequest& request, const Grid& grid) {
  Reporter silent;
  Workspace workspace(MemoryPlan({}, request.threads), std::filesystem::temp_directory_path(),
                      silent);
  const SourceSet sources = open_inputs(request, workspace);
  std::vector<glm::vec3> corners;
  std::vector<Triangle> triangles;
  for (size_t block = 0; block < sources.block_count(); ++block) {
    sources.read_block(block, triangles);
    for (const Triangle& triangle : triangles) {
      for (const glm::dvec3& position : triangle.positions)
        corners.emplace_back(grid.to_voxels(position));
    }
  }
  return corners;
}

}  // namespace octavo::bench
