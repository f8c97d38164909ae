#pragma once

#include "octree/build/source.h"

namespace octavo {

/// Several sources as one, with one list of materials.
class SourceSet {
 public:
  explicit SourceSet(Sources sources);

  [[nodiscard]] size_t block_count() const { return first_blocks_.back(); }
  /// Replaces `triangles`.
  void read_block(size_t block, std::vector<Triangle>& triangles) const;
  [[nodiscard]] size_t point_block_count() const { return first_point_blocks_.back(); }
  /// Replaces `points`.
  void read_points(size_t block, std::vector<Point>& points) const;
  /// Those of the first source.
  [[nodiscard]] std::optional<double> voxel_size() const {
    return sources_.empty() ? std::nullopt : sources_[0]->voxel_size();
  }
  [[nodiscard]] u32 up_axis() const { return sources_.empty() ? 1 : sources_[0]->up_axis(); }
  [[nodiscard]] const std::vector<Material>& materials() const { return materials_; }
  [[nodiscard]] const std::vector<const Shape*>& shapes() const { return shapes_; }
  /// Textures included.
  [[nodiscard]] std::vector<Path> files() const;

 private:
  Sources sources_;
  std::vector<size_t> first_blocks_{0};
  std::vector<size_t> first_point_blocks_{0};
  std::vector<u32> first_materials_;
  std::vector<Material> materials_;
  std::vector<const Shape*> shapes_;
};

}  // namespace octavo
