#include "octree/builder/triangles/triangle_patches.h"

#include "octree/builder/triangles/clipping.h"

namespace octavo {
namespace {

// Floats are good to 2^-14 voxels there.
constexpr float kFarthestCorner = 1024;

u64 hash_of(const glm::dvec3& point) {
  const auto mixed = [](double value, u64 factor) {
    const auto bits = std::bit_cast<u64>(value);
    return (bits ^ bits >> 31) * factor;
  };
  const u64 sum = mixed(point.x, 0x9E3779B97F4A7C15) + mixed(point.y, 0xC2B2AE3D27D4EB4F) +
                  mixed(point.z, 0x165667B19E3779F9);
  return (sum ^ sum >> 29) * 0xBF58476D1CE4E5B9;
}

void set_corners(const Corners& corners, const glm::dvec3& origin, Patch& patch) {
  patch.box = {};
  for (size_t at = 0; at < 3; ++at) {
    patch.corners[at] = to_float4(corners[at] - origin);
    patch.box.add({patch.corners[at], patch.corners[at]});
  }
}

}  // namespace

TrianglePatches::TrianglePatches(const Corners& corners, const glm::dvec3& area_vector,
                                 bool is_flat)
    : corners_(corners), is_flat_(is_flat) {
  const double doubled_area = glm::length(area_vector);
  area_ = static_cast<float>(doubled_area / 2);
  if (doubled_area > 1e-30) normal_ = area_vector / doubled_area;
  const std::array hashes = {hash_of(corners[0]), hash_of(corners[1]), hash_of(corners[2])};
  for (size_t edge = 0; edge < 3; ++edge)
    edge_keys_[edge] = static_cast<u32>((hashes[edge] + hashes[(edge + 1) % 3]) >> 32) | 1;
}

std::span<const Patch> TrianglePatches::in(const Cube& brick) const {
  thread_local std::array<Patch, 10> patches;
  const glm::dvec3 origin = brick.corner;
  Patch& whole = patches[0];
  whole.normal = to_float4(normal_);
  whole.offset = static_cast<float>(glm::dot(normal_, corners_[0] - origin));
  whole.area = area_;
  whole.edge_keys = edge_keys_;
  whole.is_triangle = true;
  whole.is_flat = is_flat_;
  set_corners(corners_, origin, whole);
  const Float4 farthest = max4(whole.box.high, -whole.box.low);
  if (farthest[longest_lane(farthest)] <= kFarthestCorner) return {&whole, 1};

  // The box is wide, so that the edges that cutting makes seldom cross the brick.
  const ClippedTriangle clipped(
      corners_, {origin - double{kFarthestCorner}, origin + double{kFarthestCorner}});
  const std::span<const ClippedTriangle::Vertex> vertices = clipped.vertices();
  const auto key_between = [&](size_t from, size_t to) -> u32 {
    for (int opposite = 0; opposite < 3; ++opposite) {
      if (vertices[from].weights[opposite] == 0 && vertices[to].weights[opposite] == 0)
        return edge_keys_[static_cast<size_t>(opposite + 1) % 3];
    }
    return 0;
  };
  size_t count = 0;
  for (size_t at = 2; at < vertices.size(); ++at) {
    const Corners corners = {vertices[0].position, vertices[at - 1].position,
                             vertices[at].position};
    Patch& patch = patches[count] = whole;
    set_corners(corners, origin, patch);
    patch.edge_keys = {key_between(0, at - 1), key_between(at - 1, at), key_between(at, 0)};
    Polygon inside(patch.corners);
    inside.clip(Bounds::cube(Float4{}, static_cast<float>(brick.size())));
    count += size_t{!inside.corners().empty()};
  }
  return std::span(patches).first(std::max<size_t>(count, 1));
}

}  // namespace octavo
