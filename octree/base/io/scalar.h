#pragma once

#include <array>

#include "octree/base/io/file_reader.h"

namespace octavo {

/// The type of a number in a binary file.
enum class Scalar : u8 { kI8, kU8, kI16, kU16, kI32, kU32, kF32, kF64 };

constexpr size_t size_of(Scalar type) {
  return std::array<size_t, 8>{1, 1, 2, 2, 4, 4, 4, 8}[static_cast<size_t>(type)];
}

inline double load_scalar(const u8* bytes, Scalar type) {
  switch (type) {
    case Scalar::kI8:
      return load<std::int8_t>(bytes);
    case Scalar::kU8:
      return *bytes;
    case Scalar::kI16:
      return load<std::int16_t>(bytes);
    case Scalar::kU16:
      return load<std::uint16_t>(bytes);
    case Scalar::kI32:
      return load<std::int32_t>(bytes);
    case Scalar::kU32:
      return load<u32>(bytes);
    case Scalar::kF32:
      return load<float>(bytes);
    default:
      return load<double>(bytes);
  }
}

}  // namespace octavo
