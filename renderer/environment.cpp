#include "renderer/environment.h"

#include <ImfRgbaFile.h>

#include <glm/gtc/constants.hpp>
#include <glm/vec2.hpp>

#include "octree/color.h"
#include "octree/error.h"
#include "octree/grid.h"
#include "octree/io/image_reader.h"

namespace octavo {
namespace {

// Larger maps are averaged down to these widths.
constexpr u32 kMostMapWidth = 4096;
constexpr u32 kMostTableWidth = 1024;
constexpr u64 kDecodingBytesPerTexel = 32;

struct Map {
  glm::uvec2 size{0};
  std::vector<glm::vec3> texels;
};

void expect_room(const Path& path, glm::dvec2 size, u64 memory_bytes) {
  const double bytes = size.x * size.y * kDecodingBytesPerTexel;
  if (bytes > static_cast<double>(memory_bytes)) {
    throw Error("reading {} takes up to {}: raise --memory by {} or more", path.string(),
                format_bytes(static_cast<u64>(std::min(bytes, 0x1p62))),
                format_size_option(static_cast<u64>(std::min(bytes, 0x1p62)) - memory_bytes));
  }
}

// A half overflows to infinity in the sun.
Map read_exr(const Path& path, u64 memory_bytes) try {
  Imf::RgbaInputFile file(path.c_str());
  const Imath::Box2i window = file.dataWindow();
  const glm::dvec2 size =
      glm::dvec2(window.max.x, window.max.y) - glm::dvec2(window.min.x, window.min.y) + 1.0;
  expect_room(path, size, memory_bytes);
  Map map{size, {}};
  std::vector<Imf::Rgba> row(map.size.x);
  file.setFrameBuffer(row.data() - window.min.x, 1, 0);
  for (int y = window.min.y; y <= window.max.y; ++y) {
    file.readPixels(y);
    for (const Imf::Rgba& texel : row)
      map.texels.push_back(
          glm::min(glm::vec3(float{texel.r}, float{texel.g}, float{texel.b}), float{HALF_MAX}));
  }
  return map;
} catch (const Iex::BaseExc& cause) {
  throw Error("cannot read the environment map {}: {}", path.string(), cause.what());
}

Map read_with_stb(const Path& path, u64 memory_bytes) {
  ImageReader reader("the environment map", path);
  const glm::ivec2 size = reader.size();
  expect_room(path, size, memory_bytes);
  const auto texels = reader.read_light();
  return {size, {texels.get(), texels.get() + std::ptrdiff_t{size.x} * size.y}};
}

// Each texel of the result is the mean of those whose centres lie in it.
Map shrunk(Map map, u32 most_width) {
  const glm::uvec2 size = glm::min(map.size, glm::uvec2(most_width, most_width / 2));
  if (size == map.size) return map;
  std::vector<glm::vec3> sums(size_t{size.x} * size.y, glm::vec3(0));
  std::vector<u32> counts(sums.size());
  for (u64 y = 0; y < map.size.y; ++y) {
    for (u64 x = 0; x < map.size.x; ++x) {
      const u64 at =
          (2 * y + 1) * size.y / 2 / map.size.y * size.x + (2 * x + 1) * size.x / 2 / map.size.x;
      sums[at] += map.texels[y * map.size.x + x];
      ++counts[at];
    }
  }
  for (size_t at = 0; at < sums.size(); ++at) sums[at] /= counts[at];
  return {size, std::move(sums)};
}

u32 packed(const glm::vec3& texel) {
  if (largest(texel) < 1e-30F) return 0;
  const int exponent = std::ilogb(largest(texel) / 255.49F) + 1;
  const glm::uvec3 bytes = glm::min(texel * std::ldexp(1.0F, -exponent) + 0.5F, 255.0F);
  return bytes.x | bytes.y << 8 | bytes.z << 16 | static_cast<u32>(exponent + 127) << 24;
}

// Texels are filtered, so a bright one also lights its neighbours' cells.
std::vector<u32> sampling_table(const Map& cells) {
  const glm::ivec2 size = cells.size;
  std::vector<double> sums;
  double total = 0;
  for (int y = 0; y < size.y; ++y) {
    const double area = std::sin(glm::pi<double>() * (y + 0.5) / size.y);
    for (int x = 0; x < size.x; ++x) {
      for (int near = 0; near < 9; ++near) {
        const glm::ivec2 step(near % 3 - 1, near / 3 - 1);
        const int at =
            std::clamp(y + step.y, 0, size.y - 1) * size.x + (x + step.x + size.x) % size.x;
        const double light = glm::dot(cells.texels[static_cast<size_t>(at)], glm::vec3(1));
        total += area * (light + 1e-30) * (step.x == 0 ? 6 : 1) * (step.y == 0 ? 6 : 1);
      }
      sums.push_back(total);
    }
  }
  std::vector<u32> table(sums.size());
  std::transform(sums.begin(), sums.end(), table.begin(),
                 [&](double sum) { return static_cast<u32>(sum / total * 0x1p31); });
  return table;
}

}  // namespace

std::vector<u32> load_environment(const Path& path, u64 memory_bytes, Look& look) {
  (void)File::open(path);
  Map map = extension_of(path) == ".exr" ? read_exr(path, memory_bytes)
                                         : read_with_stb(path, memory_bytes);
  for (glm::vec3& texel : map.texels)
    texel = glm::mix(glm::vec3(0), glm::min(texel, 1e20F), glm::greaterThan(texel, glm::vec3(0)));
  map = shrunk(std::move(map), kMostMapWidth);
  std::vector<u32> texels(map.texels.size());
  std::transform(map.texels.begin(), map.texels.end(), texels.begin(), packed);
  look.environment_size[0] = map.size.x;
  look.environment_size[1] = map.size.y;
  map = shrunk(std::move(map), kMostTableWidth);
  look.table_size[0] = map.size.x;
  look.table_size[1] = map.size.y;
  std::vector<u32> words = sampling_table(map);
  words.insert(words.end(), texels.begin(), texels.end());
  return words;
}

}  // namespace octavo
