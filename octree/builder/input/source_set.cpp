#include "octree/builder/input/source_set.h"

#include "octree/base/io/parallel.h"

namespace octavo {
namespace {

template <typename Item>
void scan(const SourceSet& sources, size_t block_count,
          void (SourceSet::*read)(size_t, std::vector<Item>&) const, Reporter& reporter,
          const std::function<void(size_t, size_t, std::span<const Item>)>& measure,
          const std::function<void(size_t)>& add_up) {
  std::vector<size_t> blocks(pipeline_slot_count());
  std::vector<std::vector<Item>> buffers(thread_count());
  size_t next = 0;
  const auto read_block = [&](size_t slot) {
    std::vector<Item>& items = buffers[thread_index()];
    (sources.*read)(blocks[slot], items);
    measure(slot, blocks[slot], items);
  };
  const auto finish = [&](size_t slot) {
    add_up(slot);
    reporter.advance(1);
  };
  run_pipeline([&](size_t slot) { return (blocks[slot] = next++) < block_count; },
               {{Stage::kParallel, read_block}, {Stage::kInOrder, finish}});
}

}  // namespace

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

void scan_triangles(const SourceSet& sources, std::string_view phase, Reporter& reporter,
                    const std::function<void(size_t, size_t, std::span<const Triangle>)>& measure,
                    const std::function<void(size_t)>& add_up) {
  reporter.begin_phase(phase, sources.block_count(), "blocks");
  scan(sources, sources.block_count(), &SourceSet::read_block, reporter, measure, add_up);
}

void scan_points(const SourceSet& sources, std::string_view phase, Reporter& reporter,
                 const std::function<void(size_t, size_t, std::span<const Point>)>& measure,
                 const std::function<void(size_t)>& add_up) {
  reporter.begin_phase(phase, sources.point_block_count(), "blocks");
  scan(sources, sources.point_block_count(), &SourceSet::read_points, reporter, measure, add_up);
}

}  // namespace octavo
