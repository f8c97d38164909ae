#pragma once

#include <glm/vec2.hpp>
#include <vector>

#include "octree/base/io/file.h"

namespace octavo {

/// An equirectangular map, as kernels/shared/lighting.h lays it out.
class EnvironmentMap {
 public:
  /// Reads any format of ImageReader. Refuses a map whose decoding takes over `memory_bytes`.
  EnvironmentMap(const Path& path, u64 memory_bytes);

  /// The memory that reading takes, from the map's header.
  static u64 loading_bytes(const Path& path);

  /// Whether it was read from that file, and no other has taken its place.
  [[nodiscard]] bool is_of(const Path& path) const;

  glm::uvec2 size{0};
  glm::uvec2 table_size{0};
  std::vector<u32> words;

 private:
  Path path_;
  std::filesystem::file_time_type changed_;
};

}  // namespace octavo
