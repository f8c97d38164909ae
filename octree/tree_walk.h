#pragma once

#include <functional>

#include "octree/octree_file.h"

namespace octavo {

/// A leaf and the page that it lies in, valid during the visit.
struct Leaf {
  glm::ivec3 corner;
  u64 mask;
  const u8* page;
  u32 cell;
  u32 channels;

  [[nodiscard]] u32 value(u32 bit, u32 channel) const {
    return child_value(page, cell, mask, bit, channels, channel);
  }
  [[nodiscard]] u32 color(u32 bit) const {
    return channels > CHANNEL_COLOR ? value(bit, CHANNEL_COLOR) : DEFAULT_COLOR;
  }
};

struct TreeVisitor {
  std::function<void(u64 page, const PageEntry&)> page = [](u64, const PageEntry&) {};
  /// Before its children.
  std::function<void(const Cube&, Node)> node = [](const Cube&, Node) {};
  std::function<void(const Leaf&)> leaf = [](const Leaf&) {};
};

/// Visits the whole tree depth first, reading each page once and holding one for each level.
/// Throws unless every cell of every page that it reads has exactly one parent.
void walk_tree(const OctreeFile& file, const TreeVisitor& visitor);

}  // namespace octavo
