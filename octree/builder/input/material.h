#pragma once

#include <glm/mat3x2.hpp>
#include <glm/vec3.hpp>
#include <optional>

#include "kernels/shared/attributes.h"
#include "octree/base/io/scratch.h"

namespace octavo {

constexpr u32 kWhite = 0xFFFFFF;
constexpr u32 kUdimColumns = 10;

/// How a texture is read between and beyond its texels.
struct Sampling {
  enum Wrap { kRepeat, kClamp, kMirror };

  std::array<Wrap, 2> wraps{kRepeat, kRepeat};
  bool is_nearest = false;
  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the 0 in the generated comparison for a pointer
  auto operator<=>(const Sampling&) const = default;
};

struct TextureMap {
  Path file;  // of an embedded image, only its name
  std::shared_ptr<const Scratch> embedded{};
  glm::mat3x2 transform{1};  // of (u, v, 1)
  Sampling sampling{};
  /// If there are any, `file` is only their pattern. Tile 1001 + u + 10 v covers the square from
  /// (u, v), and is at u + 10 v here. Those that do not exist are empty.
  std::vector<Path> udim_files{};

  /// That hold its texels.
  [[nodiscard]] std::vector<Path> files() const {
    std::vector<Path> all = udim_files.empty() ? std::vector{file} : udim_files;
    std::erase(all, Path());
    return all;
  }
};

struct Material {
  u32 color = DEFAULT_COLOR;  // sRGB, red lowest; multiplies the texture and the vertex colours
  glm::vec3 emission{0};      // linear; multiplies its map
  std::optional<TextureMap> color_map;
  std::optional<TextureMap> emission_map;
  /// Cuts the surface away where it is under the cutoff. Without it, the colour map's alpha does.
  std::optional<TextureMap> alpha_map;
  float alpha_cutoff = 0.5F;   // 0 ignores alpha
  bool is_voxel_face = false;  // its triangles are the faces of a voxel model's cubes

  [[nodiscard]] std::vector<TextureMap> maps() const {
    std::vector<TextureMap> all;
    for (const auto* map : {&color_map, &emission_map, &alpha_map}) {
      if (map->has_value()) all.push_back(map->value());
    }
    return all;
  }
};

}  // namespace octavo
