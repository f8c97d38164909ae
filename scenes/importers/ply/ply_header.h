#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "octree/base/io/scalar.h"

namespace octavo {

struct PlyHeader {
  enum class Encoding { kText, kLittleEndian, kBigEndian };

  struct Property {
    std::string name;  // in lower case
    Scalar type;
    std::optional<Scalar> count_type;  // of a list
  };
  struct Element {
    /// The first property that has one of `names`.
    [[nodiscard]] std::optional<size_t> find(std::initializer_list<std::string_view> names) const;
    /// Of the properties, for a message.
    [[nodiscard]] std::string quoted_names() const;
    /// With every list empty.
    [[nodiscard]] size_t least_bytes() const;

    std::string name;
    u64 count;
    std::vector<Property> properties;
  };

  /// Throws if the file is too short for what the header claims.
  explicit PlyHeader(const File& file);

  [[nodiscard]] double value_at(const u8* bytes, Scalar type) const {
    std::array<u8, 8> swapped;
    if (encoding == Encoding::kBigEndian) {
      std::reverse_copy(bytes, bytes + size_of(type), swapped.begin());
      bytes = swapped.data();
    }
    return load_scalar(bytes, type);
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
