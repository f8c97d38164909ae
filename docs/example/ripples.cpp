// Builds ripples.octavo from points that it computes, renders it, and writes ripples.ppm.
#include <octavo/octavo.h>

#include <cmath>
#include <fstream>
#include <iostream>

namespace {

constexpr int kSide = 1000;

octavo::Vertex point_at(int x, int z) {
  const double radius = std::hypot(x - kSide / 2, z - kSide / 2);
  const double wave = std::cos(radius / 20) * std::exp(-radius / 300);
  const auto shade = static_cast<std::uint8_t>(150 + 100 * wave);
  return {.position = {1.0 * x, 25 * wave, 1.0 * z}, .color = octavo::Color{40, shade, 230}};
}

// A row at a time: the builder takes more than fits in memory.
void build(const std::filesystem::path& path) {
  octavo::Builder builder(path, {.memory_bytes = 256 << 20});
  for (int z = 0; z < kSide; ++z) {
    std::vector<octavo::Vertex> row;
    row.reserve(kSide);
    for (int x = 0; x < kSide; ++x) row.push_back(point_at(x, z));
    builder.add_points(row);
  }
  builder.finish();
}

void write_ppm(const octavo::Image& image, const std::filesystem::path& path) {
  std::ofstream file(path, std::ios::binary);
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file << "P6 " << image.width << ' ' << image.height << " 255\n";
  for (std::size_t at = 0; at < image.rgba.size(); at += 4)
    file << image.rgba[at] << image.rgba[at + 1] << image.rgba[at + 2];
  file.close();
}

}  // namespace

int main() try {
  build("ripples.octavo");
  const octavo::Octree octree("ripples.octavo");
  octavo::Renderer renderer(octree, {.width = 640, .height = 360, .has_depth = true});
  const octavo::Image image =
      renderer.render({.eye = {{500, 450, 1400}}, .target = {{500, 0, 550}}});
  write_ppm(image, "ripples.ppm");
  std::cout << octree.info().voxel_count << " voxels, drawn on " << renderer.device_name()
            << "; the centre is at a depth of " << std::round(image.depth[180 * 640 + 320]) << '\n';
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
