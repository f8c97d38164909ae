#include <cuda_runtime.h>

#include <memory>
#include <stdexcept>

#include "tests/bench/nanovdb_trace.h"

namespace octavo::bench {
namespace {

void check(cudaError_t result) {
  if (result != cudaSuccess) throw std::runtime_error(cudaGetErrorString(result));
}

template <typename T>
std::unique_ptr<T, cudaError_t (*)(void*)> allocate(size_t count) {
  T* items = nullptr;
  check(cudaMalloc(&items, count * sizeof(T)));
  return {items, cudaFree};
}

__global__ void trace_rays(const nanovdb::FloatGrid* grid, const PeerRay* rays, size_t count,
                           float* distances) {
  const size_t index = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index >= count) return;
  auto accessor = grid->getAccessor();
  distances[index] = nanovdb_distance(accessor, rays[index]);
}

}  // namespace

CudaNanoVdb::CudaNanoVdb(const void* grid, size_t bytes) {
  check(cudaMalloc(&grid_, bytes));
  check(cudaMemcpy(grid_, grid, bytes, cudaMemcpyHostToDevice));
}

CudaNanoVdb::~CudaNanoVdb() { cudaFree(grid_); }

double CudaNanoVdb::trace(const PeerRay* rays, size_t count, float* distances) const {
  constexpr unsigned kGroup = 64;
  const auto device_rays = allocate<PeerRay>(count);
  const auto device_distances = allocate<float>(count);
  check(cudaMemcpy(device_rays.get(), rays, count * sizeof(PeerRay), cudaMemcpyHostToDevice));
  cudaEvent_t start = nullptr;
  cudaEvent_t end = nullptr;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&end));
  check(cudaEventRecord(start));
  trace_rays<<<static_cast<unsigned>((count + kGroup - 1) / kGroup), kGroup>>>(
      static_cast<const nanovdb::FloatGrid*>(grid_), device_rays.get(), count,
      device_distances.get());
  check(cudaGetLastError());
  check(cudaEventRecord(end));
  check(
      cudaMemcpy(distances, device_distances.get(), count * sizeof(float), cudaMemcpyDeviceToHost));
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start, end));
  check(cudaEventDestroy(start));
  check(cudaEventDestroy(end));
  return milliseconds / 1000.0;
}

}  // namespace octavo::bench
