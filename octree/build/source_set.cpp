#include "octree/build/source_set.h"

namespace octavo {

SourceSet::SourceSet(Sources sources) : sources_(std::move(sources)) {
  for (const auto& source : sources_) {
    first_blocks_.push_back(first_blocks_.back() + source->block_count());
    first_point_blocks_.push_back(first_point_blocks_.back() + source->point_block_count());
    first_materials_.push_back(static_cast<u32>(materials_.size()));
    for (Material& material : source->materials()) materials_.push_back(std::move(material));
    if (const Shape* shape = source->shape()) shapes_.push_back(shape);
  }
}

void SourceSet::read_block(size_t block, std::vector<Triangle>& triangles) const {
  const size_t source = range_of(first_blocks_, block);
  triangles.clear();
  sources_[source]->read_block(block - first_blocks_[source], triangles);
  for (Triangle& triangle : triangles) triangle.material += first_materials_[source];
}

void SourceSet::read_points(size_t block, std::vector<Point>& points) const {
  const size_t source = range_of(first_point_blocks_, block);
  points.clear();
  sources_[source]->read_points(block - first_point_blocks_[source], points);
}

std::vector<Path> SourceSet::files() const {
  std::vector<Path> files;
  for (const auto& source : sources_) {
    for (Path& file : source->files()) files.push_back(std::move(file));
  }
  for (const Material& material : materials_) {
    for (const TextureMap& map : material.maps())
      std::ranges::move(map.files(), std::back_inserter(files));
  }
  return files;
}

}  // namespace octavo
