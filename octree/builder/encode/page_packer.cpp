#include "octree/builder/encode/page_packer.h"

#include <utility>

#include "octree/base/error.h"
#include "octree/base/units.h"
#include "octree/format/header.h"
#include "octree/format/slab.h"

namespace octavo {
namespace {

Node make_node(u64 mask, u64 link, u32 slab) { return {mask, link | u64{slab} << LINK_BITS}; }

size_t details_end(size_t start, const CellSpan& cells) {
  for (const CellRecord& record : cells.records) start = record.end_after(start);
  return start;
}

// Where nodes would hide clearly more as leaves than their voxels do, rays go on into their
// children. All nodes of a parent are judged together, since a few cells tell little.
void refuse_poor_leaves(std::span<const Filtered> filtered, CellRun& nodes) {
  constexpr float kMostExcessShare = 0.05F;
  constexpr float kLeastExcessArea = 3;
  float true_area = 0;
  float excess_area = 0;
  for (const Filtered& node : filtered) {
    true_area += node.true_area;
    excess_area += node.excess_area;
  }
  if (excess_area <= std::max(kMostExcessShare * true_area, kLeastExcessArea)) return;
  std::vector<u8> details;
  CellSpan rest = nodes.all();
  for (size_t index = 0; index < filtered.size(); ++index) {
    CellRecord& record = nodes.records[index];
    std::span<const u8> own = rest.take(0, 1).details;
    if (filtered[index].excess_area > 0) {
      own = own.subspan(surface_bytes(record.contour, own.data()));
      record.contour |= SURFACE_BELOW << CONTOUR_FLAG_SHIFT;
      record.detail_bytes = static_cast<u16>(own.size());
    }
    details.insert(details.end(), own.begin(), own.end());
  }
  nodes.details = std::move(details);
}

}  // namespace

// Returns the address of the first cell.
u64 PagePacker::place(u32 level, const CellSpan& cells, std::vector<FilledPage>& full_pages) {
  FilledPage& page = open_pages_[level];
  const size_t word_count = page.cells.words.size() + cells.words.size();
  page.detail_bytes = details_end(page.detail_bytes, cells);
  if (word_count * WORD_BYTES + page.detail_bytes +
          records_bytes(word_count / cell_words(level), encoding_.records) >
      PAGE_BYTES) {
    full_pages.push_back(std::exchange(page, {}));
    page.detail_bytes = details_end(0, cells);
  }
  if (page.cells.words.empty()) {
    if (page_count_ == kMaxPageCount) {
      throw Error("the octree passes the limit of {}: use a lower resolution",
                  format_bytes(kMaxPageCount * PAGE_BYTES));
    }
    page.number = page_count_++;
    page.level = level;
  }
  const u64 link = page.number * PAGE_WORDS + page.cells.words.size();
  page.cells.append(cells);
  return link;
}

void PagePacker::add(const BrickRun& run, std::vector<FilledPage>& full_pages) {
  CellSpan leaves = run.leaves.all();
  CellSpan attributes = run.attributes.all();
  for (const EncodedBrick& brick : run.bricks) {
    const size_t count = count_bits(brick.mask);
    const u64 link = place(0, leaves.take(count, count), full_pages);
    add_node({brick.corner, 1}, make_node(brick.mask, link, brick.slab), attributes.take(0, 1),
             brick.filtered, full_pages);
  }
}

void PagePacker::add_node(const Cube& cube, Node node, const CellSpan& attributes,
                          const Filtered& filtered, std::vector<FilledPage>& full_pages) {
  const u32 level = cube.level + 1;
  if (level == parents_.size()) {
    root_ = node;
    return;
  }
  Parent& parent = parents_[level];
  const glm::ivec3 corner = cube.corner & -cell_size(level);
  if (corner != parent.corner) close_parent(level, full_pages);
  parent.corner = corner;
  parent.mask |= u64{1} << child_bit((cube.corner - corner) / cube.size());
  parent.children.append(
      {std::array{node.mask, node.link_and_slab}, attributes.records, attributes.details});
  parent.filtered.push_back(filtered);
}

void PagePacker::close_parent(u32 level, std::vector<FilledPage>& full_pages) {
  Parent& parent = parents_[level];
  if (parent.mask == 0) return;
  refuse_poor_leaves(parent.filtered, parent.children);
  const u64 link = place(level - 1, parent.children.all(), full_pages);
  const Node node =
      make_node(parent.mask, link, fit_slab_to_nodes(parent.mask, parent.children.words, level));
  parent.children.clear();
  const Filtered filtered =
      encode_node(encoding_, parent.mask, level, parent.filtered, parent.children);
  add_node({parent.corner, level}, node, parent.children.all(), filtered, full_pages);
  parent.mask = 0;
  parent.children.clear();
  parent.filtered.clear();
}

Node PagePacker::finish(std::vector<FilledPage>& full_pages) {
  for (u32 level = 2; level < parents_.size(); ++level) close_parent(level, full_pages);
  for (FilledPage& page : open_pages_) {
    if (!page.cells.words.empty()) full_pages.push_back(std::exchange(page, {}));
  }
  return root_;
}

}  // namespace octavo
