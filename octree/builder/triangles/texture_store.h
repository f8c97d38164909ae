#pragma once

#include <glm/vec2.hpp>

#include "octree/base/color.h"
#include "octree/builder/input/material.h"

namespace octavo {

/// One level of a texture's mip chain.
struct MipLevel {
  glm::ivec2 size;
  u32 first_tile;
  u32 tiles_per_row;
};

struct Texture {
  std::vector<MipLevel> levels;
  Sampling sampling;
  bool has_cutouts = false;
  std::vector<Texture> udim_tiles;  // in place of levels, as TextureMap::udim_files
};

/// Decoded textures as tiles in scratch space, so that none has to fit in RAM.
class TextureStore {
 public:
  /// Tiles overlap by a texel, so that one tile serves a bilinear sample.
  static constexpr int kTileSide = 32;
  static constexpr int kTileStep = kTileSide - 1;
  using Tile = std::array<u32, size_t{kTileSide} * kTileSide>;

  explicit TextureStore(ScratchSpace& space) : space_(space), tiles_(space) {}

  /// The peak memory of add(), from the image's header. Throws if it is no image.
  static u64 decoding_bytes(const TextureMap& map);

  /// As a mask, an image without alpha gives its brightness as alpha.
  enum class Alpha { kKept, kIgnored, kMask };
  Texture add(const TextureMap& map, Alpha alpha);

  void read_tile(u32 index, Tile& tile) const {
    tiles_.read(u64{index} * sizeof(Tile), writable_object_bytes(tile));
  }

 private:
  class Rows;

  Texture add_image(const Path& file, const TextureMap& map, Alpha alpha);
  MipLevel add_level(const Rows& image, const Sampling& sampling);

  ScratchSpace& space_;
  Scratch tiles_;
};

/// One thread's cache of tiles.
class TextureSampler {
 public:
  explicit TextureSampler(const TextureStore& store) : store_(store) { held_.fill(~0U); }

  /// Bilinear, in linear light, with alpha in the fourth lane. Colours are weighted by alpha.
  Float4 sample(const MipLevel& level, const Sampling& sampling, glm::vec2 uv);

 private:
  static constexpr u32 kCachedTileBits = 8;
  static constexpr u32 kLinearTileBits = 4;

  // A tile in linear light. Its rows are converted as they are needed.
  struct LinearTile {
    u32 index = ~0U;
    u32 ready_rows = 0;
    std::array<Float4, std::tuple_size_v<TextureStore::Tile>> texels;
  };

  void convert_rows(u32 index, u32 rows, LinearTile& tile);

  const TextureStore& store_;
  std::array<u32, 1U << kCachedTileBits> held_{};
  std::array<TextureStore::Tile, 1U << kCachedTileBits> tiles_;
  std::array<LinearTile, 1U << kLinearTileBits> linear_tiles_;
};

}  // namespace octavo
