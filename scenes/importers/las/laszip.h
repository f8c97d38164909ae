#pragma once

#include <array>
#include <memory>

#include "octree/base/io/file.h"

namespace octavo {

/// A function of LASzip's C interface. The library is loaded when it is first needed, from where
/// OCTAVO_LASZIP says or else from the system's folders. Throws, saying how to get it, if that
/// fails.
void* laszip_function(const char* name);

/// Returns 0 on success.
template <typename... Arguments>
int call_laszip(const char* name, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(laszip_function(name))(arguments...);
}

/// Decompresses the points of a LAZ file.
class LazReader {
 public:
  /// The start of LASzip's laszip_point, in its version 3.
  struct Record {
    std::array<std::int32_t, 3> position;
    std::uint16_t intensity;
    u8 returns;
    u8 class_and_flags;  // as in records 0 to 5
    std::array<u8, 6> unused;
    u8 extended_flags;  // of records 6 to 10, in the upper four bits
    u8 extended_class;
    std::array<u8, 16> also_unused;
    std::array<std::uint16_t, 3> color;
  };

  explicit LazReader(Path path);

  /// Cheap for the next point, and for the first of a chunk.
  const Record& read(u64 index);

 private:
  void check(void* reader, int code) const;

  Path path_;
  std::unique_ptr<void, void (*)(void*)> reader_;
  int (*read_point_)(void*);
  Record* record_ = nullptr;
  u64 next_ = 0;
};

}  // namespace octavo
