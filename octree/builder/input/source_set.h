#pragma once

#include <functional>

#include "octree/base/reporter.h"
#include "octree/builder/input/source.h"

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
  /// That of the first source.
  [[nodiscard]] std::optional<double> voxel_size() const {
    return sources_.empty() ? std::nullopt : sources_[0]->voxel_size();
  }
  /// The one that is usual for the format that the block comes from.
  [[nodiscard]] u32 up_axis_of_block(size_t block) const {
    return sources_[range_of(first_blocks_, block)]->up_axis();
  }
  [[nodiscard]] u32 up_axis_of_point_block(size_t block) const {
    return sources_[range_of(first_point_blocks_, block)]->up_axis();
  }
  [[nodiscard]] const Sources& sources() const { return sources_; }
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

// These read every block on all threads. They call measure(slot, block, its content) in parallel,
// and then add_up(slot) in order.

void scan_triangles(const SourceSet& sources, std::string_view phase, Reporter& reporter,
                    const std::function<void(size_t, size_t, std::span<const Triangle>)>& measure,
                    const std::function<void(size_t)>& add_up);
void scan_points(const SourceSet& sources, std::string_view phase, Reporter& reporter,
                 const std::function<void(size_t, size_t, std::span<const Point>)>& measure,
                 const std::function<void(size_t)>& add_up);

}  // namespace octavo
