#pragma once

#include <glm/vec3.hpp>

#include "octree/base/io/file.h"
#include "octree/base/reporter.h"

namespace octavo {

/// What the header of a LAS or LAZ file, and the records that follow it, say about the points.
struct LasHeader {
  /// Throws if the file is damaged or cut short, or if its points are in degrees.
  LasHeader(const File& file, Reporter& reporter);

  /// Whether its records are of format 6 or later, in which class and flags have a byte each.
  [[nodiscard]] bool is_extended() const { return format >= 6; }

  bool is_compressed = false;
  size_t format = 0;
  u64 start = 0;
  u64 count = 0;
  size_t record_bytes = 0;
  size_t color_offset = 0;  // in a record, or 0 if it has no colour
  glm::dvec3 scale{1};
  glm::dvec3 offset{0};
};

}  // namespace octavo
