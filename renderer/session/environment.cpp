#include "renderer/session/environment.h"

#include <glm/gtc/constants.hpp>
#include <glm/vec2.hpp>
#include <utility>

#include "octree/base/color.h"
#include "octree/base/error.h"
#include "octree/base/images/image_reader.h"
#include "octree/format/grid.h"

namespace octavo {
namespace {

// Larger maps are averaged down to these widths.
constexpr u32 kMostMapWidth = 4096;
constexpr u32 kMostTableWidth = 1024;
// A texel as light and packed, and then a cell of the table as light, summed and packed.
constexpr u64 kBytesPerTexel = 16;
constexpr u64 kBytesPerCell = 32;

// Collects the rows of a map, from the top. Each of its own texels is the mean of those whose
// centres lie in it.
class Map {
 public:
  Map(glm::uvec2 given_size, u32 most_width)
      : size(size_for(given_size, most_width)),
        texels(size_t{size.x} * size.y, glm::vec3(0)),
        given_size_(given_size),
        counts_(size.x) {}

  static glm::uvec2 size_for(glm::uvec2 given_size, u32 most_width) {
    return glm::min(given_size, glm::uvec2(most_width, most_width / 2));
  }

  void add_row(std::span<const glm::vec3> row) {
    const u64 y = place_of(rows_added_++, 1);
    glm::vec3* sums = &texels[y * size.x];
    for (u64 x = 0; x < row.size(); ++x) {
      // Negative light and NaN count as none.
      sums[place_of(x, 0)] +=
          glm::mix(glm::vec3(0), glm::min(row[x], 1e20F), glm::greaterThan(row[x], glm::vec3(0)));
      ++counts_[place_of(x, 0)];
    }
    if (place_of(rows_added_, 1) == y) return;
    for (u64 x = 0; x < size.x; ++x) sums[x] /= std::exchange(counts_[x], 0);
  }

  glm::uvec2 size;
  std::vector<glm::vec3> texels;

 private:
  [[nodiscard]] u64 place_of(u64 index, int axis) const {
    return size[axis] == given_size_[axis] ? index
                                           : (2 * index + 1) * size[axis] / 2 / given_size_[axis];
  }

  glm::uvec2 given_size_;
  std::vector<u32> counts_;
  u64 rows_added_ = 0;
};

ImageReader reader_of(const Path& path) { return {"the environment map", path}; }

u64 bytes_to_load(const ImageReader& reader) {
  const auto count = [&](u32 most_width) {
    const glm::uvec2 size = Map::size_for(reader.size(), most_width);
    return u64{size.x} * size.y;
  };
  return reader.decoding_bytes() + count(kMostMapWidth) * kBytesPerTexel +
         count(kMostTableWidth) * kBytesPerCell;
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

std::filesystem::file_time_type changed_at(const Path& path) {
  std::error_code reported_by_the_reader;
  return std::filesystem::last_write_time(path, reported_by_the_reader);
}

}  // namespace

u64 EnvironmentMap::loading_bytes(const Path& path) { return bytes_to_load(reader_of(path)); }

bool EnvironmentMap::is_of(const Path& path) const {
  const std::filesystem::file_time_type changed = changed_at(path);
  return path == path_ &&
         (changed == changed_ || changed == std::filesystem::file_time_type::min());
}

EnvironmentMap::EnvironmentMap(const Path& path, u64 memory_bytes)
    : path_(path), changed_(changed_at(path)) {
  ImageReader reader = reader_of(path);
  if (const u64 bytes = bytes_to_load(reader); bytes > memory_bytes) {
    throw Error("reading {} takes up to {}: use --memory {} or more", path.string(),
                format_bytes(bytes), format_size_option(bytes));
  }
  Map map(reader.size(), kMostMapWidth);
  reader.read_light([&](std::span<const glm::vec3> row) { map.add_row(row); });
  Map cells(map.size, kMostTableWidth);
  for (size_t first = 0; first < map.texels.size(); first += map.size.x)
    cells.add_row(std::span(map.texels).subspan(first, map.size.x));
  size = map.size;
  table_size = cells.size;
  words = sampling_table(cells);
  words.reserve(words.size() + map.texels.size());
  std::ranges::transform(map.texels, std::back_inserter(words), packed);
}

}  // namespace octavo
