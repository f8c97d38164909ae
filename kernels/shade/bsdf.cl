// How a surface scatters light. Paths know materials through these functions alone.
#pragma once

#include "kernels/shade/sampling.cl"

// Lambert's. The albedo is not here: a path multiplies it into its throughput when it meets the
// surface, and the values below are relative to it.
typedef struct {
  float3 normal;  // on the side that the path is on
} Bsdf;

// Whether any light from `direction` is scattered.
INLINE bool bsdf_accepts(const Bsdf* bsdf, float3 direction) {
  return dot3(bsdf->normal, direction) > 0;
}

// The BSDF times the cosine, times PI.
INLINE float evaluate_bsdf(const Bsdf* bsdf, float3 direction) {
  return max(dot3(bsdf->normal, direction), 0.0f);
}

// The density with which sample_bsdf() gives `direction`. It is not above 0 for one it never gives.
INLINE float bsdf_pdf(const Bsdf* bsdf, float3 direction) {
  return dot3(bsdf->normal, direction) * (1 / PI);
}

// The density is in proportion to the value, so a sample's weight is 1. The sphere is a little
// small, so that the sum is never zero.
INLINE float3 sample_bsdf(const Bsdf* bsdf, float2 random) {
  return unit(fma(on_sphere(random), 0.999f, bsdf->normal));
}
