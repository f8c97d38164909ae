#include <nanovdb/util/GridBuilder.h>

#include "octree/format/tree_walk.h"
#include "tests/bench/nanovdb_trace.h"
#include "tests/bench/peers.h"

namespace octavo::bench {
namespace {

nanovdb::GridHandle<> grid_of(const OctreeFile& file) {
  nanovdb::GridBuilder<float> builder(0.0F);
  builder.setChecksum(nanovdb::ChecksumMode::Disable);
  builder.setStats(nanovdb::StatsMode::BBox);
  auto accessor = builder.getAccessor();
  for_each_leaf(file, [&](const Leaf& leaf) {
    for_each_bit(leaf.mask, [&](u32 bit) {
      const glm::ivec3 voxel = leaf.corner + child_coordinates(bit);
      accessor.setValue(nanovdb::Coord(voxel.x, voxel.y, voxel.z), 1.0F);
    });
  });
  return builder.getHandle<>();
}

}  // namespace

PeerTracer make_nanovdb_tracer(const OctreeFile& file, bool on_gpu) {
  if (on_gpu) {
#ifdef OCTAVO_WITH_CUDA
    const nanovdb::GridHandle<> handle = grid_of(file);
    return [gpu = std::make_shared<CudaNanoVdb>(handle.data(), handle.size())](auto rays,
                                                                               auto distances) {
      return gpu->trace(rays.data(), rays.size(), distances.data());
    };
#else
    return {};
#endif
  }
  return
      [handle = std::make_shared<nanovdb::GridHandle<>>(grid_of(file))](auto rays, auto distances) {
        return time_on_all_cores(rays, distances, [&] {
          return [accessor = handle->grid<float>()->getAccessor()](const PeerRay& ray) {
            return nanovdb_distance(accessor, ray);
          };
        });
      };
}

}  // namespace octavo::bench
