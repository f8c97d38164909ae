#include "octree/format/overview.h"

#include <functional>

#include "octree/format/cell_view.h"

namespace octavo {
namespace {

constexpr size_t kEnoughBoxes = 1024;

// Deals out `count` among `weights` in proportion, and calls visit(index, share) for each that gets
// any.
template <typename Visit>
void deal(u32 count, std::span<const u32> weights, const Visit& visit) {
  u64 total = 0;
  for (const u32 weight : weights) total += weight;
  if (total == 0) return;
  u64 so_far = 0;
  u64 dealt = 0;
  for (size_t index = 0; index < weights.size(); ++index) {
    so_far += weights[index];
    const u64 due = (so_far * count + total / 2) / total;
    if (due > dealt) visit(index, static_cast<u32>(due - dealt));
    dealt = due;
  }
}

void sample_cell(Overview& overview, const Grid& grid, const Overview::Cell& cell, u32 count,
                 std::vector<ColoredPoint>& points) {
  if (cell.cube.level == 0) {
    std::vector<u32> bits;
    for_each_bit(cell.node.mask, [&](u32 bit) { bits.push_back(bit); });
    deal(count, std::vector<u32>(bits.size(), 1), [&](size_t index, u32) {
      points.push_back(
          {grid.to_world(glm::dvec3(cell.cube.child_corner(bits[index])) + 0.5), cell.color});
    });
    return;
  }
  const std::vector<Overview::Cell> children = overview.children_of(cell);
  std::vector<u32> weights;
  weights.reserve(children.size());
  for (const Overview::Cell& child : children) weights.push_back(count_bits(child.node.mask));
  deal(count, weights, [&](size_t index, u32 share) {
    sample_cell(overview, grid, children[index], share, points);
  });
}

}  // namespace

std::vector<Overview::Cell> Overview::children_of(const Cell& cell) {
  const u32 level = cell.cube.level - 1;
  const CellView::Layout layout(file_.header());
  const u64 link = node_link(cell.node);
  Page& page = pages_[level];
  if (page.number != page_of(link)) {
    page.number.reset();
    file_.read_page(page_of(link), page.words);
    page.number = page_of(link);
  }
  std::vector<Cell> children;
  u32 index = word_in_page(link) / cell_words(level);
  for_each_bit(cell.node.mask, [&](u32 bit) {
    const Node node = level > 0 ? node_in_page(page.words, index) : Node{page.words[index], 0};
    const CellView view(layout, object_bytes(page.words).data(), index, node.mask);
    children.push_back({cell.cube.child(bit), node, view.mean(CHANNEL_COLOR),
                        std::max(view.mean(CHANNEL_EMISSION), view.mean(CHANNEL_BACK_EMISSION))});
    ++index;
  });
  return children;
}

std::vector<Box> coarse_boxes(const OctreeFile& file) {
  const Grid grid = file.header().grid();
  const Box bulk = file.header().bulk();
  // It is empty if the cube is outside the bulk.
  const auto part_in_bulk = [&](const glm::ivec3& corner, int size) {
    const Box part{glm::max(grid.to_world(corner), bulk.low),
                   glm::min(grid.to_world(corner + size), bulk.high)};
    return largest(part.low - part.high) < 0 ? part : Box{};
  };
  Overview overview(file);
  std::vector cells = {overview.root()};
  while (true) {
    std::vector<Box> boxes;
    for (const Overview::Cell& cell : cells) {
      for_each_bit(cell.node.mask, [&](u32 bit) {
        boxes.push_back(part_in_bulk(cell.cube.child_corner(bit), cell.cube.child_size()));
      });
    }
    std::erase_if(boxes, std::mem_fn(&Box::is_empty));
    if (boxes.empty()) return {bulk};
    if (boxes.size() >= kEnoughBoxes || cells[0].cube.level == 0) return boxes;
    std::vector<Overview::Cell> finer;
    for (const Overview::Cell& cell : cells) {
      for (const Overview::Cell& child : overview.children_of(cell)) {
        if (!part_in_bulk(child.cube.corner, child.cube.size()).is_empty()) finer.push_back(child);
      }
    }
    cells = std::move(finer);
  }
}

std::vector<ColoredPoint> sample_voxels(const OctreeFile& file, u32 most) {
  Overview overview(file);
  std::vector<ColoredPoint> points;
  sample_cell(overview, file.header().grid(), overview.root(), most, points);
  return points;
}

}  // namespace octavo
