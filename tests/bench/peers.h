// Other programs' tracers and builders. Each is compiled in only if it is installed.
#pragma once

#include <functional>

#include "octree/base/io/parallel.h"
#include "octree/builder/triangles/grid_fit.h"
#include "octree/format/octree_file.h"
#include "scenes/cameras/camera.h"
#include "scenes/inputs.h"
#include "tests/bench/peer_ray.h"

namespace octavo::bench {

inline PeerRay peer_ray(const Grid& grid, const WorldRay& ray) {
  const glm::vec3 origin = grid.to_voxels(ray.origin);
  const glm::vec3 direction = glm::normalize(ray.direction);
  return {{origin.x, origin.y, origin.z}, {direction.x, direction.y, direction.z}};
}

/// Writes each ray's distance to its first hit, or -1. Returns the seconds that tracing took.
using PeerTracer = std::function<double(std::span<const PeerRay>, std::span<float>)>;

PeerTracer make_nanovdb_tracer(const OctreeFile& file, bool on_gpu);
PeerTracer make_embree_tracer(const std::vector<glm::vec3>& corners);

/// Writes the unsigned distance field of triangles, in a band of one voxel, to `output`.
void build_with_openvdb(const std::vector<glm::vec3>& corners, const Path& output);

/// Three for each triangle of the request's inputs, in voxels of `grid`.
std::vector<glm::vec3> read_corners(const BuildRequest& request, const Grid& grid);

/// `make_tracer` returns a function from a ray to its distance, for the use of one thread.
template <typename MakeTracer>
double time_on_all_cores(std::span<const PeerRay> rays, std::span<float> distances,
                         const MakeTracer& make_tracer) {
  const Stopwatch stopwatch;
  parallel_ranges(rays.size(), 4096, [&](size_t begin, size_t end) {
    auto distance = make_tracer();
    for (size_t index = begin; index < end; ++index) distances[index] = distance(rays[index]);
  });
  return stopwatch.seconds();
}

}  // namespace octavo::bench
