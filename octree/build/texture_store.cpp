#include "octree/build/texture_store.h"

#include <stb_image.h>

#include <glm/common.hpp>

#include "octree/error.h"

namespace octavo {
namespace {

Error unreadable(const TextureMap& map) {
  return Error("cannot read the texture {}: {}", map.file.string(), stbi_failure_reason());
}

// An image's bytes for stb_image, from its file or from scratch space. No exception passes through.
class ImageStream {
 public:
  static const stbi_io_callbacks kCallbacks;

  explicit ImageStream(const TextureMap& map) : embedded_(map.embedded.get()) {
    if (embedded_ == nullptr) file_.emplace(File::open(map.file));
    size = file_ ? file_->size() : map.embedded->size();
  }

  /// Calls decode(callbacks, user), from the first byte.
  template <typename Decode>
  auto run(const Decode& decode) {
    position_ = 0;
    auto result = decode(&kCallbacks, this);
    if (failure_) std::rethrow_exception(failure_);
    return result;
  }

  u64 size = 0;

 private:
  int read(char* data, int wanted) {
    const std::span bytes(reinterpret_cast<u8*>(data),
                          std::min(static_cast<u64>(wanted), size - position_));
    try {
      file_ ? file_->read(position_, bytes) : embedded_->read(position_, bytes);
    } catch (...) {
      failure_ = std::current_exception();
      position_ = size;
      return 0;
    }
    position_ += bytes.size();
    return static_cast<int>(bytes.size());
  }

  const Scratch* embedded_;
  std::optional<File> file_;
  u64 position_ = 0;
  std::exception_ptr failure_;
};

const stbi_io_callbacks ImageStream::kCallbacks = {
    [](void* user, char* data, int wanted) {
      return static_cast<ImageStream*>(user)->read(data, wanted);
    },
    [](void* user, int count) {
      auto& self = *static_cast<ImageStream*>(user);
      self.position_ = std::min(self.position_ + static_cast<u64>(count), self.size);
    },
    [](void* user) {
      return static_cast<ImageStream*>(user)->position_ == static_cast<ImageStream*>(user)->size
                 ? 1
                 : 0;
    }};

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
  ImageStream stream(map);
  int width = 0;
  int height = 0;
  if (stream.run([&](auto... source) {
        return stbi_info_from_callbacks(source..., &width, &height, nullptr);
      }) == 0)
    throw unreadable(map);
  height = std::abs(height);  // a BMP's is negative if its top row is first
  if (std::min(width, height) < 1 || std::max(width, height) > kMaxImageSide)
    throw Error("the texture {} is {}x{}, and the limit is {} a side", map.file.string(), width,
                height, kMaxImageSide);
  const u64 texels = static_cast<u64>(width) * static_cast<u64>(height);
  const bool is_deep =
      stream.run(stbi_is_16_bit_from_callbacks) != 0 || stream.run(stbi_is_hdr_from_callbacks) != 0;
  // The worst of stb_image's decoders is progressive JPEG, with three bytes for each of up to four
  // components beside the result. PNG holds its file, the inflated rows and the result.
  return texels * (is_deep ? 24 : 16) + 2 * stream.size;
}

Texture TextureStore::add(const TextureMap& map, Alpha alpha) {
  glm::ivec2 size(0);
  int components = 0;
  const auto image = ImageStream(map).run([&](auto... source) {
    return std::unique_ptr<u32, decltype(&stbi_image_free)>(
        reinterpret_cast<u32*>(
            stbi_load_from_callbacks(source..., &size.x, &size.y, &components, 4)),
        stbi_image_free);
  });
  if (!image) throw unreadable(map);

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
