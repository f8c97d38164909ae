// What the upper levels of a file tell about the model, for a small part of its pages.
#pragma once

#include <optional>
#include <vector>

#include "octree/format/octree_file.h"

namespace octavo {

/// Reads cells on request. It keeps one page for each level, so ask in tree order where possible.
class Overview {
 public:
  struct Cell {
    Cube cube;
    Node node;  // of a leaf, only the mask
    u32 color;  // the means of its voxels
    u32 emission;
  };

  explicit Overview(const OctreeFile& file)
      : file_(file), pages_(file.header().grid().root().level) {}

  [[nodiscard]] Cell root() const {
    return {file_.header().grid().root(), file_.header().root, 0, 0};
  }
  /// Of a cell above the leaves.
  std::vector<Cell> children_of(const Cell& cell);

 private:
  struct Page {
    std::array<u64, PAGE_WORDS> words{};
    std::optional<u32> number;
  };

  const OctreeFile& file_;
  std::vector<Page> pages_;
};

/// Boxes that hold all voxels of the bulk between them, in the input's units: 65,536 at most.
std::vector<Box> coarse_boxes(const OctreeFile& file);

struct ColoredPoint {
  glm::dvec3 position;
  u32 color;
};

/// The centres of up to `most` voxels from all over the model, each with the colour around it.
std::vector<ColoredPoint> sample_voxels(const OctreeFile& file, u32 most);

}  // namespace octavo
