// From doubles in the input's units to the floats in voxels that the kernels take. Rays are moved
// up to the grid and their origins split into a whole cell and a remainder, so that a float's
// precision is spent near the geometry.
#pragma once

#include "octree/format/header.h"
#include "renderer/session/tiles.h"

namespace octavo {

/// All of a Tile except its rectangle, its pass and its planes. Throws for a camera that has no
/// image.
Tile describe_frame(const Header& header, const Camera& camera, const ImageSettings& settings);

/// The ray that the kernels send through a point of the image, in pixels from its top left corner.
WorldRay camera_ray(const Camera& camera, glm::dvec2 point, glm::uvec2 image_size);

struct RayHit {
  double distance;
  glm::ivec3 voxel;
  int face_axis;

  bool operator==(const RayHit&) const = default;
};

struct RebasedRay {
  [[nodiscard]] std::optional<RayHit> hit_of(const RayAnswer& answer) const;

  RayQuery query;
  double distance_at_origin;
  double distance_per_t;
};

/// Throws unless the ray is finite and has a direction.
RebasedRay rebase(const Grid& grid, const WorldRay& ray);

}  // namespace octavo
