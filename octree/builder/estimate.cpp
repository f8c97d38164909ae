#include "octree/builder/estimate.h"

#include <sys/stat.h>

#include <map>
#include <random>
#include <utility>

#include "octree/base/error.h"
#include "octree/base/io/parallel.h"
#include "octree/builder/encode/octree_writer.h"
#include "octree/builder/points/voxel_sample.h"

namespace octavo {
namespace {

constexpr size_t kSampleCount = 96;
constexpr u32 kSampleLevel = 2;
// Small samples compress worse than whole pages do, and a wrong refusal cannot be overridden.
constexpr double kCertainShare = 0.75;

bool share_a_disk(const Path& a, const Path& b) {
  struct stat first {};
  struct stat second {};
  return stat(a.c_str(), &first) == 0 && stat(b.c_str(), &second) == 0 &&
         first.st_dev == second.st_dev;
}

double free_bytes(const Path& directory) {
  return static_cast<double>(std::filesystem::space(directory).available);
}

std::string format_estimate(double bytes) {
  return format_bytes(static_cast<u64>(std::min(bytes, 0x1p63)));
}

// NOLINTNEXTLINE(cert-msc32-c,cert-msc51-cpp): the same estimate in every run
std::mt19937 seeded_random() { return std::mt19937(1); }

double unit_random(std::mt19937& random) { return std::uniform_real_distribution()(random); }

// A point of the polygon, anywhere on it with a chance in proportion to its footprint there.
glm::dvec3 random_point(std::span<const ClippedTriangle::Vertex> polygon, double area_share,
                        std::mt19937& random) {
  const bool is_by_area = unit_random(random) < area_share;
  std::vector<double> weights;
  const auto corner = [&](size_t index) { return polygon[index % polygon.size()].position; };
  for (size_t at = 0; at < polygon.size(); ++at) {
    weights.push_back(1e-300 + (is_by_area ? shadow_area_of(corner(0), corner(at), corner(at + 1))
                                           : glm::distance(corner(at), corner(at + 1))));
  }
  const size_t edge = std::discrete_distribution<size_t>(weights.begin(), weights.end())(random);
  const glm::dvec3 on_edge = glm::mix(corner(edge), corner(edge + 1), unit_random(random));
  return is_by_area ? glm::mix(corner(0), on_edge, std::sqrt(unit_random(random))) : on_edge;
}

// Packs bricks into pages, and counts the bytes of those that hold leaves and bricks.
class PageMeter {
 public:
  PageMeter(const Grid& grid, const Encoding& encoding)
      : packer_(std::max(grid.root().level, kSampleLevel), encoding), records_(encoding.records) {}

  void add(const BrickRun& run) {
    packer_.add(run, pages_);
    count_pages();
  }
  double finish() {
    packer_.finish(pages_);
    count_pages();
    return bytes_;
  }

 private:
  void count_pages() {
    for (const FilledPage& page : std::exchange(pages_, {})) {
      if (page.level < kSampleLevel)
        bytes_ += static_cast<double>(StoredPage(page, records_).bytes.size());
    }
  }

  PagePacker packer_;
  u32 records_;
  std::vector<FilledPage> pages_;
  double bytes_ = 0;
};

}  // namespace

Estimate::Estimate(const SourceSet& sources, std::span<const Shape* const> shapes,
                   const MeshStatistics& mesh, const Grid& grid, const Surfaces& surfaces,
                   const Encoding& encoding)
    : sources_(sources),
      mesh_(mesh),
      grid_(grid),
      encoding_(encoding),
      voxeliser_(std::make_unique<Voxeliser>(grid, surfaces, encoding)) {
  for (const Shape* shape : shapes) {
    const Size size = sample_shape(*shape);
    shapes_.voxels += size.voxels;
    shapes_.bytes += size.bytes;
  }
}

double expect_scratch_space(u64 bytes, const ScratchSpace& scratch) {
  const auto on_disk = static_cast<double>(bytes - std::min(bytes, scratch.ram_bytes()));
  if (on_disk > 0 && on_disk > free_bytes(scratch.directory())) {
    throw SystemFailure(
        "sorting the input needs {} in {}, which has {} free: choose another --temp-dir",
        format_estimate(on_disk), scratch.directory().string(),
        format_estimate(free_bytes(scratch.directory())));
  }
  return on_disk;
}

// Alone in its pages, a cube tells its share of the bytes. But a page has a cost of its own, and
// cubes that are alike compress together, so the total is that of all in the same pages.
Estimate::Size Estimate::measure(std::span<const Weighted> cubes,
                                 const std::function<BrickRun(size_t)>& bricks_of) const {
  PageMeter together(grid_, encoding_);
  double bytes_apart = 0;
  Size size;
  for (size_t index = 0; index < cubes.size(); ++index) {
    const BrickRun run = bricks_of(index);
    together.add(run);
    PageMeter alone(grid_, encoding_);
    alone.add(run);
    const double bytes = alone.finish();
    bytes_apart += bytes;
    size.bytes += cubes[index].weight * bytes;
    size.voxels += cubes[index].weight * static_cast<double>(run.voxel_count);
  }
  size.bytes *= together.finish() / std::max(bytes_apart, 1.0);
  return size;
}

// Follows a random sample of the shape's cubes down the tree, the fuller ones with the better
// chance. Each stands for those left out.
Estimate::Size Estimate::sample_shape(const Shape& shape) const {
  std::mt19937 random = seeded_random();
  std::vector<Weighted> cubes{{{glm::ivec3(0), std::max(grid_.root().level, kSampleLevel)}}};
  while (!cubes.empty() && cubes[0].cube.level > kSampleLevel) {
    std::vector<std::pair<Weighted, double>> children;
    double total = 0;
    for (const Weighted& parent : cubes) {
      for_each_bit(shape.children(grid_, parent.cube), [&](u32 bit) {
        const Cube cube = parent.cube.child(bit);
        const double importance =
            parent.weight * static_cast<double>(shape.voxel_bound(grid_, cube) + 1);
        children.push_back({{cube, parent.weight}, importance});
        total += importance;
      });
    }
    cubes.clear();
    double due = unit_random(random);
    for (const auto& [child, importance] : children) {
      const double chance = std::min(kSampleCount * importance / total, 1.0);
      if ((due += chance) < 1) continue;
      due -= 1;
      cubes.push_back({child.cube, child.weight / chance});
    }
  }
  return measure(cubes, [&](size_t index) {
    Job job;
    job.parts.push_back({cubes[index].cube, 0, {&shape}, nullptr});
    return voxeliser_->run(job);
  });
}

// Cubes at even steps through the triangles' footprint. Each weighs the steps that it stands for.
std::vector<Estimate::Weighted> Estimate::pick_triangle_cubes() const {
  const double side = grid_.voxel_size;
  const auto voxels = [side](const Footprint& footprint) { return footprint.voxels(side); };
  const std::vector<Footprint>& before_block = mesh_.footprint_before_block;
  const double step = voxels(before_block.back()) / kSampleCount;
  std::mt19937 random = seeded_random();
  std::map<u64, Weighted> picked;
  std::vector<Triangle> triangles;
  for (size_t sample = 0; sample < kSampleCount; ++sample) {
    double rest = (static_cast<double>(sample) + 0.999 * unit_random(random)) * step;
    const auto block = std::ranges::upper_bound(before_block, rest, {}, voxels) - 1;
    rest -= voxels(*block);
    sources_.read_block(static_cast<size_t>(block - before_block.begin()), triangles);
    for (const Triangle& triangle : triangles) {
      const Footprint own(triangle.positions, grid_.box());
      if ((rest -= voxels(own)) >= 0) continue;
      const glm::dvec3 point =
          random_point(ClippedTriangle(triangle.positions, grid_.box()).vertices(),
                       own.shadow_area / side / side / voxels(own), random);
      const glm::ivec3 corner = glm::min(glm::ivec3(grid_.to_voxels(point)), grid_.resolution - 1) &
                                -cell_size(kSampleLevel);
      picked.try_emplace(tree_key(corner), Weighted{{corner, kSampleLevel}, 0})
          .first->second.weight += step;
      break;
    }
  }
  std::vector<Weighted> cubes;
  cubes.reserve(picked.size());
  for (const auto& [key, cube] : picked) cubes.push_back(cube);
  return cubes;
}

// However many triangles there are, each brick gets its own from scratch space.
BrickRun Estimate::voxelise(const Cube& cube, const Scratch& triangles,
                            ScratchSpace& scratch) const {
  Job job;
  for (u32 bit = 0; bit < 64; ++bit)
    job.parts.push_back({cube.child(bit), 0, {}, std::make_unique<Scratch>(scratch)});
  const size_t count = triangles.size() / sizeof(Triangle);
  std::vector<Triangle> batch;
  for (size_t first = 0; first < count; first += Job::kMaxTriangles) {
    triangles.read_items(first * sizeof(Triangle), std::min(count - first, Job::kMaxTriangles),
                         batch);
    std::array<std::vector<Triangle>, 64> of_child;
    for (const Triangle& triangle : batch) {
      for_each_bit(touched_children(triangle.positions, grid_.resolution, cube),
                   [&](u32 bit) { of_child[bit].push_back(triangle); });
    }
    for (u32 bit = 0; bit < 64; ++bit) job.parts[bit].crowd->append(of_child[bit]);
  }
  std::erase_if(job.parts, [](const Job::Part& part) { return part.crowd->size() == 0; });
  return voxeliser_->run(job);
}

// A cube's chance to be picked is its share of the footprint, so that divides its bytes.
double Estimate::triangle_bytes(ScratchSpace& scratch) const {
  if (mesh_.footprint_before_block.back().count == 0) return 0;
  std::vector<Weighted> cubes = pick_triangle_cubes();
  std::vector<Scratch> triangles_in;
  while (triangles_in.size() < cubes.size()) triangles_in.emplace_back(scratch);
  std::vector<Footprint> footprints(cubes.size());
  std::vector<std::map<size_t, std::vector<Triangle>>> slots(pipeline_slot_count());
  const auto find = [&](size_t slot, size_t, std::span<const Triangle> triangles) {
    for (Triangle triangle : triangles) {
      move_to_grid(grid_, triangle.positions);
      const CellBox voxels = voxel_box(triangle.positions, grid_.resolution);
      for (size_t index = 0; index < cubes.size(); ++index) {
        const Cube& cube = cubes[index].cube;
        if (!voxels.within(cube).is_empty() &&
            touched_children(triangle.positions, grid_.resolution, cube) != 0)
          slots[slot][index].push_back(triangle);
      }
    }
  };
  Reporter silent;
  scan_triangles(sources_, "", silent, find, [&](size_t slot) {
    for (const auto& [index, triangles] : std::exchange(slots[slot], {})) {
      const Cube& cube = cubes[index].cube;
      const Box box{cube.corner, glm::min(cube.corner + cube.size(), grid_.resolution)};
      for (const Triangle& triangle : triangles)
        footprints[index].add(Footprint(triangle.positions, box));
      triangles_in[index].append(triangles);
    }
  });
  for (size_t index = 0; index < cubes.size(); ++index)
    cubes[index].weight /= std::max(footprints[index].voxels(1), 1.0);
  return measure(cubes,
                 [&](size_t index) {
                   return voxelise(cubes[index].cube, triangles_in[index], scratch);
                 })
      .bytes;
}

u64 Estimate::voxel_count() const {
  const glm::dvec3 cells = grid_.resolution;
  const double of_triangles =
      mesh_.footprint_before_block.back().shadow_area / grid_.voxel_size / grid_.voxel_size;
  return static_cast<u64>(std::min(shapes_.voxels + of_triangles, cells.x * cells.y * cells.z));
}

void Estimate::expect_disk_space(const Path& output_directory, ScratchSpace& scratch) const {
  const double temporary = expect_scratch_space(mesh_.triangle_count * sizeof(Triangle), scratch);
  const double room = free_bytes(output_directory) -
                      (share_a_disk(output_directory, scratch.directory()) ? temporary : 0);
  // Sampling the triangles takes a pass over them, which a roomy disk spares.
  const glm::dvec3 cells = grid_.resolution;
  const double most_voxels = std::min(mesh_.footprint_before_block.back().voxels(grid_.voxel_size),
                                      cells.x * cells.y * cells.z);
  if (shapes_.bytes + most_voxels * (4 + 4 * count_bits(encoding_.channels)) < room) return;
  const double bytes = shapes_.bytes + triangle_bytes(scratch);
  if (bytes * kCertainShare < room) return;
  // A surface grows with the square of the resolution. Coarser voxels compress somewhat worse.
  const double fitting = largest(grid_.resolution) * 0.8 * std::sqrt(std::max(room, 0.0) / bytes);
  throw SystemFailure(
      "the octree would take about {}, and {} has room for {}: a surface would fit at --resolution "
      "{}",
      format_estimate(bytes), output_directory.string(), format_estimate(std::max(room, 0.0)),
      std::bit_floor(std::max(static_cast<u32>(fitting), 1U)));
}

}  // namespace octavo
