// The part of the NanoVDB peer that both the CPU and CUDA compile.
#pragma once

#include <nanovdb/NanoVDB.h>
#include <nanovdb/util/HDDA.h>
#include <nanovdb/util/Ray.h>

#include "tests/bench/peer_ray.h"

namespace octavo::bench {

template <typename Accessor>
__hostdev__ float nanovdb_distance(Accessor& accessor, const PeerRay& given) {
  using Vector = nanovdb::Vec3f;
  nanovdb::Ray<float> ray(Vector(given.origin[0], given.origin[1], given.origin[2]),
                          Vector(given.direction[0], given.direction[1], given.direction[2]));
  nanovdb::Coord voxel;
  float t = 0;
  return nanovdb::firstActive(ray, accessor, voxel, t) ? t : -1;
}

/// Copies the grid to the GPU once.
class CudaNanoVdb {
 public:
  CudaNanoVdb(const void* grid, size_t bytes);
  CudaNanoVdb(const CudaNanoVdb&) = delete;
  CudaNanoVdb& operator=(const CudaNanoVdb&) = delete;
  ~CudaNanoVdb();

  /// Returns the kernel's seconds.
  double trace(const PeerRay* rays, size_t count, float* distances) const;

 private:
  void* grid_ = nullptr;
};

}  // namespace octavo::bench
