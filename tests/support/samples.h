// Files in every format that Octavo reads, at any size: for tests, benchmarks and fuzzing.
#pragma once

#include <glm/vec3.hpp>
#include <string>
#include <vector>

#include "octree/base/io/file.h"

namespace octavo::test {

/// The bytes of the values, without padding.
template <typename... Values>
std::string packed(Values... values) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
  return bytes;
}

/// Of vertices with float x, y and z. `rest` has further properties and elements.
std::string ply_header(std::string_view format, u64 vertices, std::string_view rest);
constexpr std::string_view kPlyColors =
    "property uchar red\nproperty uchar green\nproperty uchar blue\n";
/// LAS 1.2 with records of format 2, in millimetres from `origin`.
std::string las_header(u32 count, const glm::dvec3& origin);
std::string vox_chunk(const std::string& name, const std::string& content);
/// What comes before chunks of this size.
std::string vox_header(u64 chunk_bytes);
/// Through LASzip.
void compress_las(const Path& las, const Path& laz);

/// A landscape of side x side points, vertices or columns of voxels.
struct Sample {
  std::string name;
  double bytes_per_point;  // roughly
  void (*write)(const Path& path, u32 side);
};

const std::vector<Sample>& samples();

}  // namespace octavo::test
