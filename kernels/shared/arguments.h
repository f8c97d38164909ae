// The arguments of each kernel, in order. Kernels declare them from these lists, and the host binds
// them by name.
#ifndef OCTAVO_KERNELS_ARGUMENTS_H
#define OCTAVO_KERNELS_ARGUMENTS_H

#include "kernels/shared/launch.h"
#include "kernels/shared/lighting.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
// clang-format off

// A kernel that reads the pool begins with the chunks, these, and if it is paged the next.
#define OCTREE_ARGUMENTS(VALUE, POINTER) \
  VALUE(OctreeParameters, parameters), \
  POINTER(__local ulong2*, local_memory)

#define PAGING_ARGUMENTS(VALUE, POINTER) \
  POINTER(__global TableEntry*, table), \
  POINTER(__global u32*, slot_used_in_round), \
  POINTER(__global Feedback*, feedback)

#define UPLOAD_ARGUMENTS(VALUE, POINTER) \
  POINTER(const __global ulong8*, staged), \
  POINTER(const __global u32*, slots), \
  VALUE(u32, page_count)

#define BEAM_ARGUMENTS(VALUE, POINTER) \
  VALUE(Round, round), \
  POINTER(const __constant Tile*, tiles), \
  POINTER(__global BlockCounts*, listed), \
  POINTER(__global BlockStart*, starts)

#define RENDER_ARGUMENTS(VALUE, POINTER) \
  VALUE(Round, round), \
  POINTER(const __constant Tile*, tiles), \
  POINTER(__global BlockCounts*, listed), \
  POINTER(const __global BlockStart* restrict, starts), \
  POINTER(const __global LightingParameters* restrict, lighting), \
  POINTER(__global u32*, frames), \
  POINTER(const __global u32*, resumed), \
  POINTER(__global u32*, suspended)

#define BLEND_ARGUMENTS(VALUE, POINTER) \
  POINTER(const __constant Tile*, tiles), \
  POINTER(const __global LightingParameters* restrict, lighting), \
  POINTER(__global u32*, frames), \
  VALUE(u32, first_slot), \
  VALUE(u32, slot_count), \
  VALUE(u32, pixels_per_slot)

#define QUERY_ARGUMENTS(VALUE, POINTER) \
  POINTER(const __global RayQuery* restrict, queries), \
  POINTER(__global RayAnswer* restrict, answers), \
  POINTER(__global SavedRay*, saved), \
  POINTER(__global u32*, runs_taken), \
  VALUE(u32, count), \
  VALUE(u32, round), \
  VALUE(u32, is_resuming)

// clang-format on

#ifdef __OPENCL_VERSION__
#define VALUE_PARAMETER(type, name) const type name
#define POINTER_PARAMETER(type, name) type name
#define PARAMETERS(LIST) LIST(VALUE_PARAMETER, POINTER_PARAMETER)
#endif

// NOLINTEND(bugprone-macro-parentheses)

#endif
