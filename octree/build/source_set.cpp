#include "octree/build/source_set.h"

#include <algorithm>

namespace octavo {

SourceSet::SourceSet(Sources sources) : sources_(std::move(sources)) {
  for (const auto& source : sources_) {
    first_blocks_.push_back(first_blocks_.back() + source->block_count());
    first_materials_.push_back(static_cast<u32>(materials_.size()));
    for (Material& material : source->materials()) materials_.push_back(std::move(material));
    if (const Shape* shape = source->shape()) shapes_.push_back(shape);
  }
}

void SourceSet::read_block(size_t block, std::vector<Triangle>& triangles) const {
  const auto after = std::upper_bound(first_blocks_.begin(), first_blocks_.end(), block);
  const auto source = static_cast<size_t>(after - first_blocks_.begin()) - 1;
  triangles.clear();
  sources_[source]->read_block(block - first_blocks_[source], triangles);
  for (Triangle& triangle : triangles) triangle.material += first_materials_[source];
}

std::vector<Path> SourceSet::files() const {
  std::vector<Path> files;
  for (const auto& source : sources_) {
    for (Path& file : source->files()) files.push_back(std::move(file));
  }
  for (const Material& material : materials_) {
    if (material.color_map) files.push_back(material.color_map->file);
    if (material.alpha_map) files.push_back(material.alpha_map->file);
  }
  return files;
}

}  // namespace octavo
