#include "octree/builder/triangles/texture_store.h"

#include <glm/common.hpp>
#include <utility>

#include "octree/base/images/image_reader.h"
#include "octree/format/grid.h"

namespace octavo {
namespace {

ImageReader reader_of(const Path& file, const TextureMap& map) {
  return {"the texture", file, map.embedded.get()};
}

// A transparent texel counts a little, so that a region of nothing else still has a colour.
Float4 weighted_light(const Srgb& srgb, u32 texel) {
  const float alpha = static_cast<float>(texel >> 24) * (1.0F / 255) + 1e-6F;
  return (srgb.to_linear(texel & 0xFFFFFF) + Float4{0, 0, 0, 1}) * alpha;
}

}  // namespace

// One level of an image, in scratch space.
class TextureStore::Rows {
 public:
  Rows(ScratchSpace& space, glm::uvec2 image_size) : size(image_size), texels_(space) {}

  void append(std::span<const u32> row) {
    pending_.insert(pending_.end(), row.begin(), row.end());
    if (++row_count_ == size.y || pending_.size() >= kWrittenTexels)
      texels_.append(std::exchange(pending_, {}));
  }

  void read(size_t y, std::span<u32> rows) const {
    texels_.read(y * size.x * sizeof(u32), writable_bytes_of(rows));
    if (!is_mask) return;
    for (u32& texel : rows) texel <<= 24;
  }

  // With a box filter.
  [[nodiscard]] std::unique_ptr<Rows> halved(ScratchSpace& space) const {
    auto half = std::make_unique<Rows>(space, glm::max(size / 2U, 1U));
    const auto start = [&](u64 index, int axis) { return index * size[axis] / half->size[axis]; };
    const Srgb& srgb = Srgb::tables();
    std::vector<u32> rows;
    std::vector<u32> result(half->size.x);
    for (u32 y = 0; y < half->size.y; ++y) {
      const size_t height = start(y + 1, 1) - start(y, 1);
      rows.resize(height * size.x);
      read(start(y, 1), rows);
      for (size_t x = 0, left = 0; x < result.size(); ++x) {
        const size_t right = start(x + 1, 0);
        Float4 sum{};
        for (size_t row = 0; row < height; ++row) {
          for (size_t column = left; column < right; ++column)
            sum += weighted_light(srgb, rows[row * size.x + column]);
        }
        const float alpha = sum[3] / static_cast<float>(height * (right - left));
        result[x] = srgb.from_linear(sum / sum[3]) | round_positive(alpha * 255) << 24;
        left = right;
      }
      half->append(result);
    }
    return half;
  }

  glm::uvec2 size;
  bool is_mask = false;  // its red is read as alpha

 private:
  static constexpr size_t kWrittenTexels = size_t{1} << 16;

  Scratch texels_;
  std::vector<u32> pending_;
  u32 row_count_ = 0;
};

u64 TextureStore::decoding_bytes(const TextureMap& map) {
  u64 most = 0;
  for (const Path& file : map.files()) most = std::max(most, reader_of(file, map).decoding_bytes());
  return most;
}

Texture TextureStore::add(const TextureMap& map, Alpha alpha) {
  if (map.udim_files.empty()) return add_image(map.file, map, alpha);
  Texture set;
  for (const Path& file : map.udim_files) {
    set.udim_tiles.push_back(file.empty() ? Texture{} : add_image(file, map, alpha));
    set.has_cutouts = set.has_cutouts || set.udim_tiles.back().has_cutouts;
  }
  return set;
}

Texture TextureStore::add_image(const Path& file, const TextureMap& map, Alpha alpha) {
  constexpr u32 kOpaque = 0xFF000000;
  ImageReader reader = reader_of(file, map);
  auto image = std::make_unique<Rows>(space_, reader.size());
  u32 common_bits = ~0U;
  std::vector<u32> kept;
  reader.read_rgba([&](std::span<const u32> row) {
    kept.assign(row.begin(), row.end());
    for (u32& texel : kept) common_bits &= texel |= alpha == Alpha::kIgnored ? kOpaque : 0;
    image->append(kept);
  });
  image->is_mask = alpha == Alpha::kMask && common_bits >= kOpaque;
  Texture texture;
  texture.sampling = map.sampling;
  texture.has_cutouts = (image->is_mask ? common_bits << 24 : common_bits) < kOpaque;
  texture.levels.push_back(add_level(*image, map.sampling));
  while (image->size != glm::uvec2(1)) {
    image = image->halved(space_);
    texture.levels.push_back(add_level(*image, map.sampling));
  }
  return texture;
}

// The tiles cover the image and a border of one texel, which is wrapped or repeated.
MipLevel TextureStore::add_level(const Rows& image, const Sampling& sampling) {
  const glm::ivec2 size = image.size;
  const glm::ivec2 counts = size / kTileStep + 1;
  const MipLevel level{size, static_cast<u32>(tiles_.size() / sizeof(Tile)),
                       static_cast<u32>(counts.x)};
  const auto source = [&](int tile, int offset, int axis) {
    const int at = tile * kTileStep + offset - 1;
    if (at >= 0 && at < size[axis]) return static_cast<size_t>(at);
    return static_cast<size_t>(
        (at < 0) == (sampling.wraps[static_cast<size_t>(axis)] == Sampling::kRepeat)
            ? size[axis] - 1
            : 0);
  };
  std::vector<u32> row(image.size.x);
  std::vector<Tile> tiles(level.tiles_per_row);
  for (int tile_y = 0; tile_y < counts.y; ++tile_y) {
    for (int y = 0; y < kTileSide; ++y) {
      image.read(source(tile_y, y, 1), row);
      for (int tile_x = 0; tile_x < counts.x; ++tile_x) {
        u32* out = &tiles[static_cast<size_t>(tile_x)][static_cast<size_t>(y) * kTileSide];
        for (int x = 0; x < kTileSide; ++x) out[x] = row[source(tile_x, x, 0)];
      }
    }
    tiles_.append(tiles);
  }
  return level;
}

void TextureSampler::convert_rows(u32 index, u32 rows, LinearTile& tile) {
  const u32 slot = index * 0x9E3779B1U >> (32 - kCachedTileBits);
  if (held_[slot] != index) {
    store_.read_tile(index, tiles_[slot]);
    held_[slot] = index;
  }
  if (std::exchange(tile.index, index) != index) tile.ready_rows = 0;
  const Srgb& srgb = Srgb::tables();
  for_each_bit(rows & ~tile.ready_rows, [&](size_t row) {
    for (size_t at = row * TextureStore::kTileSide; at < (row + 1) * TextureStore::kTileSide; ++at)
      tile.texels[at] = weighted_light(srgb, tiles_[slot][at]);
  });
  tile.ready_rows |= rows;
}

Float4 TextureSampler::sample(const MipLevel& level, const Sampling& sampling, glm::vec2 uv) {
  constexpr u32 kStep = TextureStore::kTileStep;
  constexpr u32 kSide = TextureStore::kTileSide;
  const auto unit = [&](float value, Sampling::Wrap wrap) {
    // Also turns the NaN of an overflowed coordinate into 0.
    if (wrap == Sampling::kMirror) value = std::abs(std::remainder(value, 2.0F));
    if (wrap == Sampling::kRepeat) value -= std::floor(value);
    return value > 0 ? std::min(value, 1.0F) : 0;
  };
  const glm::vec2 at = glm::vec2(unit(uv.x, sampling.wraps[0]), 1 - unit(uv.y, sampling.wraps[1])) *
                           glm::vec2(level.size) +
                       0.5F;
  const glm::uvec2 texel = glm::min(glm::ivec2(at), level.size);
  glm::vec2 blend = at - glm::vec2(texel);
  if (sampling.is_nearest) blend = glm::step(0.5F, blend);

  const u32 index = level.first_tile + texel.y / kStep * level.tiles_per_row + texel.x / kStep;
  LinearTile& tile = linear_tiles_[index * 0x9E3779B1U >> (32 - kLinearTileBits)];
  const u32 rows = 3U << texel.y % kStep;
  if (tile.index != index || (tile.ready_rows & rows) != rows) convert_rows(index, rows, tile);
  const Float4* first = &tile.texels[texel.y % kStep * kSide + texel.x % kStep];
  const auto row = [&](const Float4* left) { return left[0] * (1 - blend.x) + left[1] * blend.x; };
  const Float4 sum = row(first) * (1 - blend.y) + row(first + kSide) * blend.y;
  return sum / Float4{sum[3], sum[3], sum[3], 1};
}

}  // namespace octavo
