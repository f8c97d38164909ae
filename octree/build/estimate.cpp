#include "octree/build/estimate.h"

#include <sys/stat.h>

#include <random>

#include "octree/build/octree_writer.h"
#include "octree/error.h"

namespace octavo {
namespace {

constexpr size_t kSampleCount = 48;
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

}  // namespace

Estimate::Estimate(const SourceSet& sources, std::span<const Shape* const> shapes,
                   const Survey& survey, const Grid& grid, const Surfaces& surfaces, u32 channels)
    : sources_(sources),
      survey_(survey),
      grid_(grid),
      channels_(channels),
      voxeliser_(std::make_unique<Voxeliser>(grid, surfaces, channels)) {
  for (const Shape* shape : shapes) {
    const Size size = sample_shape(*shape);
    shapes_.voxels += size.voxels;
    shapes_.bytes += size.bytes;
  }
}

double expect_scratch_space(u64 bytes, const ScratchSpace& scratch) {
  const auto on_disk = static_cast<double>(bytes - std::min(bytes, scratch.ram_bytes()));
  if (on_disk > 0 && on_disk > free_bytes(scratch.directory())) {
    throw Error("sorting the input needs {} in {}, which has {} free: choose another --temp-dir",
                format_estimate(on_disk), scratch.directory().string(),
                format_estimate(free_bytes(scratch.directory())));
  }
  return on_disk;
}

Estimate::Size Estimate::measure(const Job& job) const {
  const BrickRun run = voxeliser_->run(job);
  PagePacker packer(kSampleLevel, channels_);
  std::vector<FilledPage> pages;
  packer.add(run, pages);
  packer.finish(pages);
  Size size{static_cast<double>(run.voxel_count), 0};
  for (const FilledPage& page : pages) {
    size.bytes += static_cast<double>(StoredPage(page, channels_).bytes.size());
  }
  return size;
}

// Follows a random sample of the shape's cubes down the tree. Each stands for those left out.
Estimate::Size Estimate::sample_shape(const Shape& shape) const {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same estimate in every run
  std::vector<Cube> cubes{{glm::ivec3(0), std::max(grid_.root().level, kSampleLevel)}};
  double weight = 1;
  while (!cubes.empty() && cubes[0].level > kSampleLevel) {
    std::vector<Cube> children;
    for (const Cube& cube : cubes) {
      for_each_bit(shape.children(grid_, cube),
                   [&](u32 bit) { children.push_back(cube.child(bit)); });
    }
    const size_t kept = cubes[0].level == kSampleLevel + 1 ? 2 * kSampleCount : 8 * kSampleCount;
    cubes.clear();
    std::sample(children.begin(), children.end(), std::back_inserter(cubes), kept, random);
    weight *= static_cast<double>(children.size()) /
              static_cast<double>(std::max<size_t>(cubes.size(), 1));
  }
  Size total;
  for (const Cube& cube : cubes) {
    Job job;
    job.parts.push_back({cube, 0, {&shape}, nullptr});
    const Size size = measure(job);
    total.voxels += weight * size.voxels;
    total.bytes += weight * size.bytes;
  }
  return total;
}

// Cubes at even steps through the surface, each with the first triangles that touch it.
std::vector<Job> Estimate::sample_triangles() const {
  const std::vector<double>& before_block = survey_.shadow_area_before_block;
  std::vector<Job> jobs;
  std::vector<Triangle> triangles;
  for (size_t sample = 0; sample < kSampleCount; ++sample) {
    double area = (static_cast<double>(sample) + 0.5) / kSampleCount * before_block.back();
    const auto block = std::upper_bound(before_block.begin(), before_block.end(), area) - 1;
    area -= *block;
    sources_.read_block(static_cast<size_t>(block - before_block.begin()), triangles);
    for (const Triangle& triangle : triangles) {
      const ClippedTriangle inside(triangle.positions, grid_.box());
      area -= inside.shadow_area();
      if (area >= 0) continue;
      const glm::ivec3 voxel =
          glm::min(glm::ivec3(grid_.to_voxels(inside.centre())), grid_.resolution - 1);
      jobs.emplace_back().parts.push_back(
          {{voxel & -cell_size(kSampleLevel), kSampleLevel}, 0, {}, nullptr});
      break;
    }
  }
  for (size_t block = 0; block < sources_.block_count(); ++block) {
    sources_.read_block(block, triangles);
    for (Triangle& triangle : triangles) {
      move_to_grid(grid_, triangle.positions);
      const CellBox voxels = voxel_box(triangle.positions, grid_.resolution);
      for (Job& job : jobs) {
        Job::Part& part = job.parts[0];
        if (voxels.within(part.cube).is_empty() || part.triangle_count == Job::kMaxTriangles ||
            touched_children(triangle.positions, grid_.resolution, part.cube) == 0) {
          continue;
        }
        job.triangles.push_back(triangle);
        ++part.triangle_count;
      }
    }
  }
  return jobs;
}

double Estimate::triangle_voxels() const {
  return survey_.shadow_area_before_block.back() / (grid_.voxel_size * grid_.voxel_size);
}

// Bytes per shadow area, not per voxel, so that overlapping and cut-out surfaces count as they
// will.
double Estimate::triangle_bytes() const {
  if (triangle_voxels() == 0) return 0;
  double bytes = 0;
  for (const Job& job : sample_triangles()) {
    const Cube& cube = job.parts[0].cube;
    const Box box{cube.corner, glm::min(cube.corner + cube.size(), grid_.resolution)};
    double area = 0;
    for (const Triangle& triangle : job.triangles) {
      area += ClippedTriangle(triangle.positions, box).shadow_area();
    }
    bytes += measure(job).bytes / std::max<double>(area, cube.size() * cube.size());
  }
  return bytes / kSampleCount * triangle_voxels();
}

u64 Estimate::voxel_count() const {
  const glm::dvec3 cells = grid_.resolution;
  return static_cast<u64>(
      std::min(shapes_.voxels + triangle_voxels(), cells.x * cells.y * cells.z));
}

void Estimate::expect_disk_space(const Path& output_directory, const ScratchSpace& scratch) const {
  const double temporary = expect_scratch_space(survey_.triangle_count * sizeof(Triangle), scratch);
  const double room = free_bytes(output_directory) -
                      (share_a_disk(output_directory, scratch.directory()) ? temporary : 0);
  // Sampling the triangles takes a pass over them, which a roomy disk spares.
  const double most_bytes_per_voxel = 1 + CHANNEL_RECORD_BYTES * channels_;
  if (shapes_.bytes + triangle_voxels() * most_bytes_per_voxel < room) return;
  const double bytes = shapes_.bytes + triangle_bytes();
  if (bytes * kCertainShare < room) return;
  // A surface grows with the square of the resolution. Coarser voxels compress somewhat worse.
  const double fitting = largest(grid_.resolution) * 0.8 * std::sqrt(std::max(room, 0.0) / bytes);
  throw Error("the octree would take about {}, and {} has room for {}: --resolution {} would fit",
              format_estimate(bytes), output_directory.string(),
              format_estimate(std::max(room, 0.0)),
              std::bit_floor(std::max(static_cast<u32>(fitting), 1U)));
}

}  // namespace octavo
