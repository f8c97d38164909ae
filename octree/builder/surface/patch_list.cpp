#include "octree/builder/surface/patch_list.h"

#include <algorithm>

#include "octree/builder/surface/part_fit.h"

namespace octavo {

void PatchList::clear() {
  patches_.clear();
  for (std::vector<PatchInCell>& members : of_leaf_) {
    // Or each leaf would keep the room of the fullest that it ever was.
    if (members.capacity() > kMostPatches / 8) members = {};
    members.clear();
  }
  member_count_ = 0;
}

// An edge whose other triangle is not in the list does not touch the brick, so its mark is unused.
void PatchList::find_rims() {
  if (std::ranges::none_of(patches_, &Patch::is_triangle)) return;
  // An entry is 1 + 4 * patch + edge.
  edge_table_.assign(std::bit_ceil(4 * patches_.size()), 0);
  const size_t last = edge_table_.size() - 1;
  for (u32 index = 0; index < patches_.size(); ++index) {
    Patch& patch = patches_[index];
    for (u32 edge = 0; edge < 3; ++edge) {
      const u32 key = patch.edge_keys[edge];
      if (key == 0) continue;
      size_t at = key >> 8 & last;
      const auto known = [&] { return edge_table_[at] - 1; };
      while (edge_table_[at] != 0 && patches_[known() / 4].edge_keys[known() % 4] != key)
        at = (at + 1) & last;
      if (edge_table_[at] == 0) edge_table_[at] = 1 + 4 * index + edge;
      Patch& other = patches_[known() / 4];
      if (&other == &patch) {
        patch.rims |= static_cast<u8>(1U << edge);
      } else if (dot3(other.normal, patch.normal) > -0.5F) {
        other.rims &= static_cast<u8>(~(1U << known() % 4));
      }
    }
  }
}

void PatchList::merge_by_voxel() {
  PatchList merged;
  std::array<std::vector<PatchInCell>, 64> of_voxel;
  for (u32 leaf = 0; leaf < 64; ++leaf) {
    u64 voxels = 0;
    for (const PatchInCell& member : of_leaf_[leaf]) {
      for_each_bit(member.children, [&](u32 bit) { of_voxel[bit].push_back(member); });
      voxels |= member.children;
    }
    for_each_bit(voxels, [&](u32 bit) {
      const Part part{Bounds::cube(child_corner(leaf) * 4 + child_corner(bit), 1), u64{1} << bit,
                      of_voxel[bit]};
      Patch patch = Patch::of_slab(PartFitter(patches_).bound(part).first, {}, 0);
      for (const PatchInCell& member : part.members) {
        const Patch& own = patches_[member.patch];
        patch.box.add(own.box.within(part.box));
        patch.area += own.area;
        patch.is_flat = patch.is_flat && own.is_flat;
      }
      merged.add_to_leaf(leaf, merged.add(patch), part.children);
      of_voxel[bit].clear();
    });
  }
  clear();
  patches_.assign(merged.patches_.begin(), merged.patches_.end());
  of_leaf_ = std::move(merged.of_leaf_);
  member_count_ = merged.member_count_;
}

}  // namespace octavo
