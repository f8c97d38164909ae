// Integer types, and what lets a header compile both as C++20 and as OpenCL C 1.2.
#ifndef OCTAVO_KERNELS_TYPES_H
#define OCTAVO_KERNELS_TYPES_H

// NOLINTBEGIN(modernize-*): OpenCL C has no modern C++

#ifdef __OPENCL_VERSION__
#define OCTAVO_FUNCTION static inline
#define OCTAVO_GLOBAL __global
#define OCTAVO_STRUCT(name) \
  typedef struct name name; \
  struct name
typedef uchar u8;
typedef ushort u16;
typedef uint u32;
typedef ulong u64;
OCTAVO_FUNCTION u32 count_bits(u64 bits) { return (u32)popcount(bits); }
#else
#include <bit>
#include <cstddef>
#include <cstdint>
#define OCTAVO_FUNCTION inline
#define OCTAVO_GLOBAL
#define OCTAVO_STRUCT(name) struct name
static_assert(std::endian::native == std::endian::little);
namespace octavo {
using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
// Written out because for baseline x86-64, GCC turns std::popcount into a call. Compilers that have
// an instruction for it recognise this.
OCTAVO_FUNCTION u32 count_bits(u64 bits) {
  bits -= (bits >> 1) & 0x5555555555555555;
  bits = (bits & 0x3333333333333333) + ((bits >> 2) & 0x3333333333333333);
  return (u32)((((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101) >> 56);
}
}  // namespace octavo
#endif

// NOLINTEND(modernize-*)

#endif
