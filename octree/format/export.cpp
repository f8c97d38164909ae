#include "octree/format/export.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include "octree/base/color.h"
#include "octree/base/io/output_file.h"
#include "octree/base/units.h"
#include "octree/format/tree_walk.h"

namespace octavo {
namespace {

std::string ply_header(const Header& header) {
  return fmt::format(
      "ply\nformat binary_little_endian 1.0\nelement vertex {}\n"
      "property double x\nproperty double y\nproperty double z\n{}"
      "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n",
      header.voxel_count,
      header.has(CHANNEL_NORMAL) ? "property float nx\nproperty float ny\nproperty float nz\n"
                                 : "");
}

template <bool kHasNormals>
void add_ply_point(const glm::dvec3& centre, const Leaf& leaf, u32 bit, fmt::memory_buffer& out) {
  const auto add = [&](std::span<const u8> bytes) { out.append(bytes.data(), &bytes.back() + 1); };
  add(object_bytes(centre));
  if (kHasNormals) {
    const Float4 normal = unpack_normal(leaf.attributes.value(bit, CHANNEL_NORMAL));
    const glm::vec3 direction(normal[0], normal[1], normal[2]);
    add(object_bytes(direction / std::max(glm::length(direction), 1.0F)));
  }
  add(object_bytes(leaf.attributes.value(bit, CHANNEL_COLOR)).first(3));
}

// Neighbouring voxels share their coordinates, and printing a double takes longer than all the
// rest.
void add_coordinate(double value, fmt::memory_buffer& out) {
  struct Printed {
    double value = std::numeric_limits<double>::quiet_NaN();
    std::array<char, 32> text{};
    char* end = nullptr;
  };
  thread_local std::array<Printed, 1024> recent;
  Printed& printed = recent[std::bit_cast<u64>(value) * 0x9E3779B97F4A7C15 >> 54];
  if (printed.value != value) {
    printed.value = value;
    printed.end = fmt::format_to(printed.text.data(), FMT_COMPILE("{} "), value);
  }
  out.append(printed.text.data(), printed.end);
}

void add_xyz_point(const glm::dvec3& centre, const Leaf& leaf, u32 bit, fmt::memory_buffer& out) {
  for (int axis = 0; axis < 3; ++axis) add_coordinate(centre[axis], out);
  const u32 color = leaf.attributes.value(bit, CHANNEL_COLOR);
  std::array<char, 12> text{};
  out.append(text.data(), fmt::format_to(text.data(), FMT_COMPILE("{} {} {}\n"), color & 255,
                                         (color >> 8) & 255, color >> 16));
}

}  // namespace

void export_points(const OctreeFile& file, const Path& path, Reporter& reporter) {
  const std::string extension = extension_of(path);
  if (extension != ".ply" && extension != ".xyz") {
    throw Error("cannot export to {}: the name must end in .ply or .xyz", path.string());
  }
  OutputFile output(path);
  output.claim();
  output.refuse_to_replace(std::array{Path(file.name())});
  if (extension == ".ply") output.append(ply_header(file.header()));
  auto* add_point = file.header().has(CHANNEL_NORMAL) ? add_ply_point<true> : add_ply_point<false>;
  if (extension == ".xyz") add_point = add_xyz_point;

  reporter.begin_phase("exporting", file.header().page_count, "pages");
  const Grid grid = file.header().grid();
  fmt::memory_buffer buffer;
  const auto flush = [&] {
    output.append(std::string_view(buffer.data(), buffer.size()));
    buffer.clear();
  };
  const auto add_leaf = [&](const Leaf& leaf) {
    for_each_bit(leaf.mask, [&](u32 bit) {
      const glm::dvec3 voxel = leaf.corner + child_coordinates(bit);
      add_point(grid.to_world(voxel + 0.5), leaf, bit, buffer);
    });
    if (buffer.size() >= kMiB) flush();
  };
  for_each_leaf(file, add_leaf, [&](u64 pages) { reporter.advance(pages); });
  flush();
  output.commit();
}

}  // namespace octavo
