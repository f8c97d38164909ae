#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "octree/io/file_reader.h"

namespace octavo {

struct PlyHeader {
  enum class Encoding { kText, kLittleEndian, kBigEndian };
  enum Type : u8 { kI8, kU8, kI16, kU16, kI32, kU32, kF32, kF64 };

  struct Property {
    std::string name;  // in lower case
    Type type;
    std::optional<Type> count_type;  // of a list
  };
  struct Element {
    /// The first property that has one of `names`.
    [[nodiscard]] std::optional<size_t> find(std::initializer_list<std::string_view> names) const;
    /// With every list empty.
    [[nodiscard]] size_t least_bytes() const;

    std::string name;
    u64 count;
    std::vector<Property> properties;
  };

  /// Throws if the file is too short for what the header claims.
  explicit PlyHeader(const File& file);

  static constexpr size_t bytes_of(Type type) {
    return std::array<size_t, 8>{1, 1, 2, 2, 4, 4, 4, 8}[type];
  }

  [[nodiscard]] double value_at(const u8* bytes, Type type) const {
    std::array<u8, 8> swapped;
    if (encoding == Encoding::kBigEndian) {
      std::reverse_copy(bytes, bytes + bytes_of(type), swapped.begin());
      bytes = swapped.data();
    }
    switch (type) {
      case kI8:
        return load<std::int8_t>(bytes);
      case kU8:
        return *bytes;
      case kI16:
        return load<std::int16_t>(bytes);
      case kU16:
        return load<std::uint16_t>(bytes);
      case kI32:
        return load<std::int32_t>(bytes);
      case kU32:
        return load<u32>(bytes);
      case kF32:
        return load<float>(bytes);
      default:
        return load<double>(bytes);
    }
  }

  Encoding encoding = Encoding::kText;
  std::vector<Element> elements;
  std::vector<std::string> textures;
  u64 body_position = 0;
  u64 line_count = 0;

 private:
  void parse(std::string_view keyword, std::string_view rest);
};

}  // namespace octavo
