#include <glm/gtc/constants.hpp>
#include <random>

#include "tests/bench/bench.h"
#include "tests/bench/peers.h"

namespace octavo::bench {
namespace {

// NanoVDB's float grid takes over 30 bytes a voxel, twice while it is built.
[[maybe_unused]] constexpr u64 kMostNanoVdbVoxels = 250'000'000;

// Both kinds in the order of blocks.
struct Workload {
  std::vector<WorldRay> primary;
  std::vector<WorldRay> diffuse;
};

std::vector<RayQuery> queries_of(const Grid& grid, const std::vector<WorldRay>& rays) {
  std::vector<RayQuery> queries(rays.size());
  parallel_ranges(rays.size(), 4096, [&](size_t begin, size_t end) {
    for (size_t index = begin; index < end; ++index)
      queries[index] = rebase(grid, rays[index]).query;
  });
  return queries;
}

std::vector<WorldRay> primary_rays(const Camera& camera, glm::uvec2 size) {
  std::vector<glm::uvec2> pixels;
  for (u32 top = 0; top < size.y; top += BLOCK_SIDE) {
    for (u32 left = 0; left < size.x; left += BLOCK_SIDE) {
      for (u32 y = top; y < std::min(top + BLOCK_SIDE, size.y); ++y) {
        for (u32 x = left; x < std::min(left + BLOCK_SIDE, size.x); ++x) pixels.emplace_back(x, y);
      }
    }
  }
  std::vector<WorldRay> rays(pixels.size());
  parallel_ranges(rays.size(), 4096, [&](size_t begin, size_t end) {
    for (size_t at = begin; at < end; ++at)
      rays[at] = camera.ray_through(glm::dvec2(pixels[at]) + 0.5, size);
  });
  return rays;
}

// Cosine-distributed about the face's normal, from 2 to 3 voxels off it.
std::vector<WorldRay> diffuse_rays(const Grid& grid, const std::vector<WorldRay>& primary,
                                   Session& session) {
  const std::vector<RayAnswer> answers = session.trace(queries_of(grid, primary));
  std::minstd_rand random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same rays in every run
  std::uniform_real_distribution<float> uniform;
  std::vector<WorldRay> rays;
  for (size_t index = 0; index < primary.size(); ++index) {
    if (answers[index].t < 0) continue;
    const WorldRay& from = primary[index];
    const RayHit hit = rebase(grid, from).hit_of(answers[index]).value();
    const double side = from.direction[hit.face_axis] > 0 ? -1 : 1;
    const float spread = uniform(random);
    const float angle = glm::two_pi<float>() * uniform(random);
    WorldRay& ray = rays.emplace_back(WorldRay{from.origin + from.direction * hit.distance, {}});
    ray.origin[hit.face_axis] += side * (2 + uniform(random)) * grid.voxel_size;
    ray.direction[hit.face_axis] = side * std::sqrt(1 - spread);
    ray.direction[(hit.face_axis + 1) % 3] = std::sqrt(spread) * std::cos(angle);
    ray.direction[(hit.face_axis + 2) % 3] = std::sqrt(spread) * std::sin(angle);
  }
  return rays;
}

// After one run that is not counted.
double megarays_per_second(size_t rays, int runs, const std::function<double()>& seconds) {
  if (rays == 0) return 0;
  seconds();
  return std::round(static_cast<double>(rays) / 1e4 / median_of(runs, seconds)) / 100;
}

Json time_octavo(Session& session, const Camera& camera, const Workload& workload,
                 const std::vector<RayQuery>& diffuse, int runs) {
  const auto rate = [&](size_t rays, const std::function<void()>& work) {
    return megarays_per_second(rays, runs, [&] {
      const double before = session.stats().kernel_seconds;
      work();
      return session.stats().kernel_seconds - before;
    });
  };
  return {{"primary", rate(workload.primary.size(),
                           [&] {
                             session.render({&camera, 1}, [](const TilePixels&) {});
                           })},
          {"diffuse", rate(diffuse.size(), [&] { session.trace(diffuse); })},
          {"chunks", session.stats().chunks}};
}

[[maybe_unused]] Json time_peer(const PeerTracer& tracer, const Grid& grid,
                                const Workload& workload, int runs) {
  Json result;
  for (const auto& [name, world_rays] :
       {std::pair("primary", &workload.primary), std::pair("diffuse", &workload.diffuse)}) {
    std::vector<PeerRay> rays;
    for (const WorldRay& ray : *world_rays) rays.push_back(peer_ray(grid, ray));
    std::vector<float> distances(rays.size());
    result[name] = megarays_per_second(rays.size(), runs, [&] { return tracer(rays, distances); });
    result[std::string(name) + "_hits"] =
        std::count_if(distances.begin(), distances.end(), [](float t) { return t >= 0; });
  }
  return result;
}

Json run(Arguments& arguments) {
  const DeviceInfo device = choose_device(list_devices(), arguments.device);
  const OctreeFile file(open_or_build(arguments.build));
  const Grid grid = file.header().grid();
  const Camera camera = arguments.rig(file).single();
  Reporter silent;
  RenderLimits limits = arguments.limits;
  limits.mapping = RenderLimits::Mapping::kResident;
  limits.chunk_bytes = limits.chunk_bytes.value_or(
      std::max(file.header().address_space_bytes() / 4, RenderLimits::kMinChunkBytes));
  auto session = std::make_unique<Session>(file, device, arguments.image, limits, silent);

  Workload workload{primary_rays(camera, arguments.image.size), {}};
  workload.diffuse = diffuse_rays(grid, workload.primary, *session);
  const std::vector<RayQuery> diffuse = queries_of(grid, workload.diffuse);
  Json result = {{"device", device.name},
                 {"voxels", file.header().voxel_count},
                 {"primary_hits", diffuse.size()}};
  result["octavo"] = time_octavo(*session, camera, workload, diffuse, arguments.runs);
  limits.chunk_bytes.reset();
  session.reset();
  session = std::make_unique<Session>(file, device, arguments.image, limits, silent);
  result["octavo_fewest_chunks"] = time_octavo(*session, camera, workload, diffuse, arguments.runs);
  if (arguments.skips_peers) return result;

#ifdef OCTAVO_WITH_NANOVDB
  if (file.header().voxel_count <= kMostNanoVdbVoxels) {
    const PeerTracer tracer = make_nanovdb_tracer(file, device.kind == DeviceInfo::Kind::kGpu);
    if (tracer) result["nanovdb"] = time_peer(tracer, grid, workload, arguments.runs);
  }
#endif
#ifdef OCTAVO_WITH_EMBREE
  if (!OctreeFile::has_magic(arguments.build.inputs[0].name)) {
    const std::vector<glm::vec3> corners = read_corners(arguments.build, grid);
    if (!corners.empty())
      result["embree"] = time_peer(make_embree_tracer(corners), grid, workload, arguments.runs);
  }
#endif
  return result;
}

}  // namespace

void add_traversal_command(CLI::App& app) {
  const auto arguments = std::make_shared<Arguments>();
  arguments->build.options.attributes = Attributes::kNone;
  ImageSettings& settings = arguments->image;
  settings.size = {3840, 2160};
  settings.shading = Shading::kNone;
  settings.lod_pixels = 0;
  settings.has_depth = true;
  CLI::App* command = add_command(app, "traversal", "Millions of first hits a second", arguments,
                                  [arguments] { return run(*arguments); });
  add_drawing_settings(*command, *arguments);
}

}  // namespace octavo::bench
