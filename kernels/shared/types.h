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
OCTAVO_FUNCTION u32 load_aligned32(const __global u8* bytes) { return *(const __global u32*)bytes; }
OCTAVO_FUNCTION u64 load_aligned64(const __global u8* bytes) { return *(const __global u64*)bytes; }
#else
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#define OCTAVO_FUNCTION inline
#define OCTAVO_GLOBAL
#define OCTAVO_STRUCT(name) struct name
static_assert(std::endian::native == std::endian::little);
namespace octavo {
using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
OCTAVO_FUNCTION u32 count_bits(u64 bits) { return (u32)std::popcount(bits); }
OCTAVO_FUNCTION u32 load_aligned32(const u8* bytes) {
  u32 value = 0;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}
OCTAVO_FUNCTION u64 load_aligned64(const u8* bytes) {
  return load_aligned32(bytes) | u64{load_aligned32(bytes + 4)} << 32;
}
}  // namespace octavo
#endif

// NOLINTEND(modernize-*)

#endif
