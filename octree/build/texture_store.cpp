#include "octree/build/texture_store.h"

#include <glm/common.hpp>

#include "octree/error.h"
#include "octree/io/image_reader.h"

namespace octavo {
namespace {

ImageReader reader_of(const TextureMap& map) {
  return {"the texture", map.file, map.embedded.get()};
}

// A transparent texel counts a little, so that a region of nothing else still has a colour.
Float4 weighted_light(const Srgb& srgb, u32 texel) {
  const float alpha = static_cast<float>(texel >> 24) * (1.0F / 255) + 1e-6F;
  return (srgb.to_linear(texel & 0xFFFFFF) + Float4{0, 0, 0, 1}) * alpha;
}

// Box-filters in place: each result lies before the texels that are still to be read.
glm::ivec2 halve(u32* texels, glm::ivec2 size) {
  const Srgb& srgb = Srgb::tables();
  const glm::ivec2 half = glm::max(size / 2, 1);
  const auto start = [&](int index, int axis) {
    return static_cast<size_t>(std::int64_t{index} * size[axis] / half[axis]);
  };
  u32* result = texels;
  for (int y = 0; y < half.y; ++y) {
    const size_t top = start(y, 1);
    const size_t bottom = start(y + 1, 1);
    size_t left = 0;
    for (int x = 0; x < half.x; ++x) {
      const size_t right = start(x + 1, 0);
      Float4 sum{};
      for (size_t row = top; row < bottom; ++row) {
        for (size_t column = left; column < right; ++column) {
          sum += weighted_light(srgb, texels[row * static_cast<size_t>(size.x) + column]);
        }
      }
      const float alpha = sum[3] / static_cast<float>((bottom - top) * (right - left));
      *result++ = srgb.from_linear(sum / sum[3]) | round_positive(alpha * 255) << 24;
      left = right;
    }
  }
  return half;
}

}  // namespace

u64 TextureStore::decoding_bytes(const TextureMap& map) {
  ImageReader reader = reader_of(map);
  const glm::ivec2 size = reader.size();
  if (std::max(size.x, size.y) > kMaxImageSide)
    throw Error("the texture {} is {}x{}, and the limit is {} a side", map.file.string(), size.x,
                size.y, kMaxImageSide);
  // The worst of stb_image's decoders is progressive JPEG, with three bytes for each of up to four
  // components beside the result. PNG holds its file, the inflated rows and the result.
  return static_cast<u64>(size.x) * static_cast<u64>(size.y) * (reader.is_deep() ? 24 : 16) +
         2 * reader.file_bytes();
}

Texture TextureStore::add(const TextureMap& map, Alpha alpha) {
  ImageReader reader = reader_of(map);
  glm::ivec2 size = reader.size();
  const auto image = reader.read_rgba();
  const std::span texels(image.get(), static_cast<size_t>(size.x) * static_cast<size_t>(size.y));
  const auto is_opaque = [](u32 texel) { return texel >> 24 == 255; };
  if (alpha == Alpha::kIgnored) {
    for (u32& texel : texels) texel |= 0xFF000000;
  } else if (alpha == Alpha::kMask && std::all_of(texels.begin(), texels.end(), is_opaque)) {
    for (u32& texel : texels) texel <<= 24;
  }
  Texture texture;
  texture.sampling = map.sampling;
  texture.has_cutouts = !std::all_of(texels.begin(), texels.end(), is_opaque);
  texture.levels.push_back(add_level(image.get(), size, map.sampling));
  while (size != glm::ivec2(1)) {
    size = halve(image.get(), size);
    texture.levels.push_back(add_level(image.get(), size, map.sampling));
  }
  return texture;
}

// The tiles cover the image and a border of one texel, which is wrapped or repeated.
MipLevel TextureStore::add_level(const u32* texels, glm::ivec2 size, const Sampling& sampling) {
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
  Tile tile;
  for (int tile_y = 0; tile_y < counts.y; ++tile_y) {
    for (int tile_x = 0; tile_x < counts.x; ++tile_x) {
      u32* out = tile.data();
      for (int y = 0; y < kTileSide; ++y) {
        const u32* row = texels + source(tile_y, y, 1) * static_cast<size_t>(size.x);
        for (int x = 0; x < kTileSide; ++x) *out++ = row[source(tile_x, x, 0)];
      }
      tiles_.write(tiles_.size(), object_bytes(tile));
    }
  }
  return level;
}

Float4 TextureSampler::sample(const MipLevel& level, const Sampling& sampling, glm::vec2 uv) {
  constexpr u32 kStep = TextureStore::kTileStep;
  constexpr u32 kSide = TextureStore::kTileSide;
  const auto unit = [&](float value, Sampling::Wrap wrap) {
    // Also turns the NaN of an overflowed coordinate into 0.
    if (wrap == Sampling::kMirror) value = std::abs(std::remainder(value, 2.0F));
    if (wrap == Sampling::kRepeat && std::abs(value) < 0x1p23F) {
      value -= static_cast<float>(static_cast<int>(value));
      if (value < 0) value += 1;
    }
    return value > 0 ? std::min(value, 1.0F) : 0;
  };
  const glm::vec2 at = glm::vec2(unit(uv.x, sampling.wraps[0]), 1 - unit(uv.y, sampling.wraps[1])) *
                           glm::vec2(level.size) +
                       0.5F;
  const glm::uvec2 texel = glm::min(glm::ivec2(at), level.size);
  glm::vec2 blend = at - glm::vec2(texel);
  if (sampling.is_nearest) blend = glm::step(0.5F, blend);

  const u32 index = level.first_tile + texel.y / kStep * level.tiles_per_row + texel.x / kStep;
  const u32 slot = index * 0x9E3779B1U >> (32 - kCachedTileBits);
  if (held_[slot] != index) {
    store_.read_tile(index, tiles_[slot]);
    held_[slot] = index;
  }
  const u32* first = &tiles_[slot][texel.y % kStep * kSide + texel.x % kStep];
  const auto row = [&](const u32* left) {
    return weighted_light(srgb_, left[0]) * (1 - blend.x) +
           weighted_light(srgb_, left[1]) * blend.x;
  };
  const Float4 sum = row(first) * (1 - blend.y) + row(first + kSide) * blend.y;
  return sum / Float4{sum[3], sum[3], sum[3], 1};
}

}  // namespace octavo
