#pragma once

#include <glm/mat3x3.hpp>
#include <glm/mat4x3.hpp>

#include "scenes/importers/common/indexed_mesh.h"

namespace octavo {

/// Takes the normals of a surface along with a transform of it. The matrix may be flat.
glm::dmat3 cofactors_of(const glm::dmat3& matrix);

/// Meshes that are stored once, and transformed as their instances are read. The instances are in
/// scratch space too, and small ones share a block.
class InstancedMeshes : public Source {
 public:
  /// The blocks that one mesh has in `meshes`.
  struct Mesh {
    size_t first_block = 0;
    size_t first_point_block = 0;
    size_t block_count = 0;
    size_t point_block_count = 0;
  };

  explicit InstancedMeshes(ScratchSpace& space)
      : meshes(space), triangles_(space), points_(space) {}

  void place(const Mesh& mesh, const glm::dmat4x3& transform);

  /// It makes up no normals.
  void prepare(Workspace& workspace, bool /*wants_normals*/) override;
  [[nodiscard]] size_t block_count() const override { return triangles_.starts.size(); }
  void read_block(size_t block, std::vector<Triangle>& triangles) const override;
  [[nodiscard]] size_t point_block_count() const override { return points_.starts.size(); }
  void read_points(size_t block, std::vector<Point>& points) const override;
  [[nodiscard]] std::vector<Material> materials() const override { return meshes.materials(); }
  [[nodiscard]] std::vector<Path> files() const override { return meshes.files(); }

  IndexedMesh meshes;

 private:
  // One block of a mesh, in one place.
  struct Piece {
    glm::dmat4x3 transform;
    size_t block;
  };

  // Pieces, cut into the blocks that the builder sees.
  struct Pieces {
    explicit Pieces(ScratchSpace& space) : all(space) {}

    /// `share` is how much of a block it fills.
    void add(const Piece& piece, double share);
    void flush();
    [[nodiscard]] std::vector<Piece> in_block(size_t block) const;

    Scratch all;
    std::vector<Piece> pending;
    std::vector<u64> starts;
    double last_share = 1;
  };

  Pieces triangles_;
  Pieces points_;
};

}  // namespace octavo
