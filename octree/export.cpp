#include "octree/export.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include "octree/color.h"
#include "octree/io/output_file.h"
#include "octree/tree_walk.h"
#include "octree/units.h"

namespace octavo {
namespace {

std::string ply_header(const Header& header) {
  return fmt::format(
      "ply\nformat binary_little_endian 1.0\nelement vertex {}\n"
      "property double x\nproperty double y\nproperty double z\n{}"
      "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n",
      header.voxel_count,
      header.channels > CHANNEL_NORMAL ? "property float nx\nproperty float ny\nproperty float nz\n"
                                       : "");
}

void add_ply_point(const glm::dvec3& centre, const Leaf& leaf, u32 bit, fmt::memory_buffer& out) {
  const auto add = [&](std::span<const u8> bytes) { out.append(bytes.data(), &bytes.back() + 1); };
  add(object_bytes(centre));
  if (leaf.channels > CHANNEL_NORMAL) {
    const Float4 normal = unpack_normal(leaf.value(bit, CHANNEL_NORMAL));
    const glm::vec3 direction(normal[0], normal[1], normal[2]);
    add(object_bytes(direction / std::max(glm::length(direction), 1.0F)));
  }
  add(object_bytes(leaf.color(bit)).first(3));
}

void add_xyz_point(const glm::dvec3& centre, const Leaf& leaf, u32 bit, fmt::memory_buffer& out) {
  const u32 color = leaf.color(bit);
  fmt::format_to(fmt::appender(out), FMT_COMPILE("{} {} {} {} {} {}\n"), centre.x, centre.y,
                 centre.z, color & 255, (color >> 8) & 255, color >> 16);
}

}  // namespace

void export_points(const OctreeFile& file, const Path& path, Reporter& reporter) {
  const std::string extension = extension_of(path);
  if (extension != ".ply" && extension != ".xyz") {
    throw Error("cannot export to {}: the name must end in .ply or .xyz", path.string());
  }
  OutputFile output(path);
  output.refuse_to_replace(std::array{Path(file.name())});
  if (extension == ".ply") output.append(ply_header(file.header()));
  const auto add_point = extension == ".ply" ? add_ply_point : add_xyz_point;

  reporter.begin_phase("exporting", file.header().page_count, "pages");
  const Grid grid = file.header().grid();
  fmt::memory_buffer buffer;
  const auto flush = [&] {
    output.append(std::string_view(buffer.data(), buffer.size()));
    buffer.clear();
  };
  TreeVisitor visitor;
  visitor.page = [&](u64, const PageEntry&) { reporter.advance(1); };
  visitor.leaf = [&](const Leaf& leaf) {
    for_each_bit(leaf.mask, [&](u32 bit) {
      const glm::dvec3 voxel = leaf.corner + child_coordinates(bit);
      add_point(grid.to_world(voxel + 0.5), leaf, bit, buffer);
    });
    if (buffer.size() >= kMiB) flush();
  };
  walk_tree(file, visitor);
  flush();
  output.commit();
}

}  // namespace octavo
