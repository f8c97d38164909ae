#include "octree/builder/points/surfel_list.h"

#include <utility>

#include "octree/builder/encode/brick.h"
#include "octree/builder/points/surfel.h"

namespace octavo {
namespace {

constexpr Float4 kHalf{0.5F, 0.5F, 0.5F, 0};
constexpr Float4 kUnitWeight{0, 0, 0, 1};
// Neighbouring voxels' planes differ a little, and their slabs must overlap to leave no crack.
constexpr float kLeastHalfThickness = 0.04F;
constexpr float kFlakeHalfThickness = 0.2F;

// For values above -256.
int floor_of(float value) { return static_cast<int>(value + 256) - 256; }

// Sums the surfels of one brick.
class Splatter {
 public:
  void add(const VoxelSample& sample, const glm::ivec3& room) {
    const Surfel surfel(sample);
    const Float4 color = Srgb::tables().to_linear(sample.color) + kUnitWeight;
    last_ = glm::min(room, Brick::kSize) - 1;
    if (surfel.kind == Surfel::kDisc) add_disc(surfel, color);
    if (surfel.kind == Surfel::kWire) add_wire(surfel, color);
    if ((sample.color & VoxelSample::kIsAtSite) == 0) return;
    // A voxel that has points is always kept, and has mostly their colour.
    Voxel& voxel = touch(sample.index_in_brick());
    voxel.color += color * 4;
    voxel.has_site = true;
    voxel.is_speck = surfel.kind == Surfel::kSpeck;
    if (surfel.kind == Surfel::kDisc || surfel.kind == Surfel::kFlake) {
      const Float4 centre = Brick::coordinates_of(sample.index_in_brick()) + kHalf;
      voxel.add_plane(surfel.normal, dot3(surfel.normal, surfel.position - centre),
                      surfel.kind == Surfel::kDisc ? 1e-3F : 2);
      voxel.is_flake = surfel.kind == Surfel::kFlake;
    }
  }

  void finish(Brick& brick) {
    for (u32 leaf = 0; leaf < touched_.size(); ++leaf) {
      for_each_bit(std::exchange(touched_[leaf], 0), [&](u32 bit) {
        finish_voxel(64 * leaf + bit, std::exchange(voxels_[64 * leaf + bit], {}), brick);
      });
    }
    wires_.clear();
  }

 private:
  struct Voxel {
    void add_plane(Float4 normal, float offset, float own_weight) {
      const float signed_weight = dot3(plane, normal) < 0 ? -own_weight : own_weight;
      normal[3] = offset;
      plane += normal * signed_weight;
      squares += offset * offset * own_weight;
      weight += own_weight;
    }

    Float4 color{};
    Float4 plane{};  // the normal, and the offset from the voxel's centre
    float squares = 0;
    float weight = 0;
    u32 wire = 0;  // counted from 1
    bool has_site = false;
    bool is_flake = false;
    bool is_speck = false;
  };

  Voxel& touch(u32 index) {
    touched_[index / 64] |= u64{1} << (index % 64);
    return voxels_[index];
  }

  // Its weight falls to 0 at its rim, and is far the highest at its middle.
  void add_disc(const Surfel& disc, Float4 color) {
    const auto w = static_cast<int>(longest_lane(disc.normal));
    const int u = (w + 1) % 3;
    const int v = (w + 2) % 3;
    const Float4 at = disc.position;
    const Float4 slopes = disc.normal / -disc.normal[w];
    const float rise = (std::abs(slopes[u]) + std::abs(slopes[v])) / 2 + Surfel::kMargin;
    const Float4 per_reach = 1 / disc.reaches;
    const int first_u = std::max(floor_of(at[u] - disc.reaches[0] + 0.5F), 0);
    const int last_u = std::min(floor_of(at[u] + disc.reaches[1] - 0.5F), last_[u]);
    const int last_v = std::min(floor_of(at[v] + disc.reaches[3] - 0.5F), last_[v]);
    for (int row = std::max(floor_of(at[v] - disc.reaches[2] + 0.5F), 0); row <= last_v; ++row) {
      const float to_v = static_cast<float>(row) + 0.5F - at[v];
      const float share_v = to_v * per_reach[to_v < 0 ? 2 : 3];
      for (int column = first_u; column <= last_u; ++column) {
        const float to_u = static_cast<float>(column) + 0.5F - at[u];
        const float share_u = to_u * per_reach[to_u < 0 ? 0 : 1];
        const float squared = share_u * share_u + share_v * share_v;
        if (squared > 1.001F) continue;
        const float weight = (1.01F - squared) * (1.01F - squared) / (squared + 0.15F);
        const float height = at[w] + slopes[u] * to_u + slopes[v] * to_v;
        const u32 in_column = Brick::index_part(column, u) | Brick::index_part(row, v);
        const int last = std::min(floor_of(height + rise), last_[w]);
        for (int layer = std::max(floor_of(height - rise), 0); layer <= last; ++layer) {
          Voxel& voxel = touch(in_column | Brick::index_part(layer, w));
          voxel.color += color * weight;
          voxel.add_plane(disc.normal, (height - static_cast<float>(layer) - 0.5F) * disc.normal[w],
                          weight);
        }
      }
    }
  }

  void add_wire(const Surfel& wire, Float4 color) {
    wires_.push_back(wire);
    const float length = wire.reaches[0] + wire.reaches[1];
    const int steps = 1 + static_cast<int>(4 * length);
    for (int step = 0; step <= steps; ++step) {
      const Float4 point =
          wire.position +
          wire.normal *
              (length * static_cast<float>(step) / static_cast<float>(steps) - wire.reaches[0]);
      for (int corner = 0; corner < 8; ++corner) {
        glm::ivec3 at(0);
        for (int axis = 0; axis < 3; ++axis)
          at[axis] =
              floor_of(point[axis] + wire.reaches[2] * ((corner >> axis & 1) != 0 ? 0.8F : -0.8F));
        if (glm::clamp(at, glm::ivec3(0), last_) != at) continue;
        Voxel& voxel = touch(Brick::index_of(at));
        voxel.color += color * 0.02F;
        voxel.wire = static_cast<u32>(wires_.size());
      }
    }
  }

  static Patch patch_of(const Surfel& wire, const Bounds& box) {
    Float4 up{};
    up[longest_lane(Float4{1, 1, 1.1F, 0} - abs4(wire.normal))] = 1;
    const Float4 across = unit3(cross3(wire.normal, up));
    const Float4 normal = cross3(across, wire.normal);
    const float middle = dot3(normal, wire.position);
    const float radius = wire.reaches[2];
    Patch patch = Patch::of_slab({normal, {middle - radius, middle + radius}}, box, radius);
    patch.corners = {across, wire.position};
    patch.is_wire = patch.is_loose = true;
    return patch;
  }

  void finish_voxel(u32 index, const Voxel& voxel, Brick& brick) const {
    const Bounds box = Bounds::cube(Brick::coordinates_of(index), 1);
    const auto add = [&](std::span<const Patch> patches) {
      brick.add(index, {voxel.color / voxel.color[3]}, false);
      brick.end_patch(patches);
    };
    const float length = length3(voxel.plane);
    if (!(length > 0)) {
      // A wire may pass beside one of its own sites.
      if (voxel.is_speck) return add({});
      return add(std::array{voxel.wire > 0 ? patch_of(wires_[voxel.wire - 1], box) : unseen(box)});
    }
    const Float4 normal = voxel.plane * Float4{1, 1, 1, 0} / length;
    const float offset = voxel.plane[3] / length;
    const float mean = voxel.plane[3] / voxel.weight;
    const float deviation = std::sqrt(std::max(voxel.squares / voxel.weight - mean * mean, 0.0F));
    const float half =
        voxel.is_flake ? kFlakeHalfThickness : kLeastHalfThickness + std::min(deviation, 0.2F);
    if (!voxel.has_site && std::abs(offset) > sum_lanes(abs4(normal)) / 2 + half) return;
    const float middle = offset + dot3(normal, box.centre());
    Patch patch = Patch::of_slab({normal, {middle - half, middle + half}}, box, 1);
    patch.is_loose = voxel.is_flake;
    add({&patch, 1});
  }

  // A wire of no width.
  static Patch unseen(const Bounds& box) {
    Surfel wire;
    wire.position = box.centre();
    return patch_of(wire, box);
  }

  glm::ivec3 last_{0};
  std::array<u64, 64> touched_{};
  std::array<Voxel, Layers::kVoxels> voxels_{};
  std::vector<Surfel> wires_;
};

}  // namespace

// A disc touches at most three voxels in each column of a brick.
u64 SurfelList::voxel_bound(const Grid& grid, const Cube& cube) const {
  const auto side = static_cast<u64>(cube.size());
  return std::min(VoxelList::voxel_bound(grid, cube) * 3 * Brick::kSize * Brick::kSize,
                  side * side * side);
}

void SurfelList::fill(const Grid& /*grid*/, const Cube& cube, Brick& brick) const {
  thread_local std::vector<VoxelSample> surfels;
  thread_local const auto splatter = std::make_unique<Splatter>();
  read(cube, surfels);
  for (const VoxelSample& surfel : surfels) splatter->add(surfel, brick.room());
  splatter->finish(brick);
}

}  // namespace octavo
