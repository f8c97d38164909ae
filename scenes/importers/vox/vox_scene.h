// The chunks of a MagicaVoxel file.
#pragma once

#include <glm/mat3x3.hpp>
#include <vector>

#include "octree/base/io/file.h"
#include "octree/format/grid.h"

namespace octavo {

struct VoxScene {
  static constexpr u64 kMaxInstances = 250'000;

  struct Model {
    glm::dvec3 size;
    u64 position = 0;  // of its voxels: x, y, z and a colour's index, a byte each
    u32 count = 0;
  };
  /// A voxel v lies in the cell floor(rotation * (v + 0.5) + translation).
  struct Instance {
    size_t model;
    glm::dmat3 rotation;
    glm::dvec3 translation;
  };

  /// With the visible instances of the first frame.
  explicit VoxScene(const File& file);

  std::vector<Model> models;
  std::vector<Instance> instances;
  std::array<u32, 256> palette{};
  bool has_materials = false;  // other than diffuse ones
};

}  // namespace octavo
