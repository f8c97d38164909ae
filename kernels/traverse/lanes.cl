// A work-item walks LANES rays at once: one on a GPU, which runs work-items side by side itself,
// and 16 on a CPU, whose vector units would otherwise lie idle. Code on these types serves both.
// In it, `flags ? a : b` chooses lane by lane, and `if (any_lane(flags))` only saves work.
#pragma once

#include "kernels/shared/attributes.h"
#include "kernels/traverse/prelude.cl"

#if LANES == 1
typedef float Floats;
typedef uint Uints;
typedef bool Flags;
#define as_floats as_float
#define as_uints as_uint
#define as_ints as_int
#define to_floats convert_float
#define any_lane(flags) (flags)
#define FOR_LANES(lane, flags) for (u32 lane = 0, is_due = (flags); is_due; is_due = false)
#else
typedef float16 Floats;
typedef uint16 Uints;
typedef int16 Flags;
#define as_floats as_float16
#define as_uints as_uint16
#define as_ints as_int16
#define to_floats convert_float16
#define any_lane(flags) (lane_bits(flags) != 0)  // any() has a branch for each lane on PoCL

// One bit for each lane. The AND leaves bit i in byte i, and the product adds all eight into the
// top byte.
INLINE u32 lane_bits(Flags flags) {
  const ulong2 bits = as_ulong2(convert_char16(flags)) & 0x8040201008040201;
  return (u32)(bits.x * 0x0101010101010101 >> 56 | bits.y * 0x0101010101010101 >> 56 << 8);
}

// Runs a statement for each lane whose flag is set. The popcount counts trailing zeros, for which
// OpenCL 1.2 has no function.
#define FOR_LANES(lane, flags)                                                        \
  for (u32 due = lane_bits(flags), lane; (lane = popcount(~due & (due - 1))) < LANES; \
       due &= due - 1)
#endif

#define FOR_AXES(axis) _Pragma("unroll") for (u32 axis = 0; axis < 3; ++axis)

#define FLOAT_IN(floats, lane) ((float*)&(floats))[lane]
#define UINT_IN(uints, lane) ((u32*)&(uints))[lane]

INLINE float3 vector_in(const Floats* vectors, u32 lane) {
  return (float3)(FLOAT_IN(vectors[0], lane), FLOAT_IN(vectors[1], lane),
                  FLOAT_IN(vectors[2], lane));
}

INLINE void put_vector(Floats* vectors, u32 lane, float3 value) {
  FLOAT_IN(vectors[0], lane) = value.x;
  FLOAT_IN(vectors[1], lane) = value.y;
  FLOAT_IN(vectors[2], lane) = value.z;
}

// Into every lane.
INLINE void spread(float3 value, Floats* vectors) {
  vectors[0] = value.x;
  vectors[1] = value.y;
  vectors[2] = value.z;
}

// In 32-bit halves, the low one first.
typedef struct {
  Uints mask[2];
  Uints link_and_slab[2];
} Nodes;

INLINE Node node_in(const Nodes* nodes, u32 lane) {
  const Node node = {
      upsample(UINT_IN(nodes->mask[1], lane), UINT_IN(nodes->mask[0], lane)),
      upsample(UINT_IN(nodes->link_and_slab[1], lane), UINT_IN(nodes->link_and_slab[0], lane))};
  return node;
}

INLINE void put_node(Nodes* nodes, u32 lane, Node node) {
  UINT_IN(nodes->mask[0], lane) = as_uint2(node.mask).x;
  UINT_IN(nodes->mask[1], lane) = as_uint2(node.mask).y;
  UINT_IN(nodes->link_and_slab[0], lane) = as_uint2(node.link_and_slab).x;
  UINT_IN(nodes->link_and_slab[1], lane) = as_uint2(node.link_and_slab).y;
}

INLINE Uints slabs_of(const Nodes* nodes) { return nodes->link_and_slab[1] >> (LINK_BITS - 32); }
