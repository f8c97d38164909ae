#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "octree/io/machine.h"
#include "tests/bench/bench.h"
#include "tests/bench/peers.h"

namespace octavo::bench {
namespace {

// Each run is a process of its own, so that its peak memory is its own.
Json time_builder(int runs, const Path& output, const std::function<void()>& build) {
  u64 peak_bytes = 0;
  const double seconds = median_of(runs, [&] {
    std::filesystem::remove(output);
    const Stopwatch stopwatch;
    const pid_t child = fork();
    if (child == 0) {
      try {
        build();
      } catch (const std::exception& failure) {
        fmt::print(stderr, "{}\n", failure.what());
        _exit(1);
      }
      _exit(0);
    }
    int status = 0;
    rusage usage{};
    if (child < 0 || wait4(child, &status, 0, &usage) < 0 || status != 0) {
      throw Error("the build of {} failed", output.string());
    }
    peak_bytes = std::max(peak_bytes, static_cast<u64>(usage.ru_maxrss) * kKiB);
    return stopwatch.seconds();
  });
  return {{"seconds", seconds},
          {"peak_mib", peak_bytes / kMiB},
          {"file_bytes", std::filesystem::file_size(output)}};
}

Json run(const Arguments& arguments) {
  const BuildRequest& request = arguments.request;
  const Path folder = request.temp_directory.value_or(std::filesystem::temp_directory_path());
  const std::unique_ptr<const Path, void (*)(const Path*)> output(
      new Path(folder / fmt::format("octavo-bench-{}", getpid())), [](const Path* path) {
        std::error_code absent;
        std::filesystem::remove(*path, absent);
        delete path;
      });

  Json result;
  result["octavo"] = time_builder(arguments.runs, *output, [&] {
    Reporter silent;
    build_file(request, *output, silent);
  });
  const Header header = OctreeFile(*output).header();
  const auto bits_per_voxel = [&](u64 bytes) {
    return 8 * static_cast<double>(bytes) / static_cast<double>(header.voxel_count);
  };
  result["voxels"] = header.voxel_count;
  result["bits_per_voxel"] = {{"address_space", bits_per_voxel(header.address_space_bytes())},
                              {"disk", bits_per_voxel(header.file_bytes())}};
#ifdef OCTAVO_WITH_OPENVDB
  if (arguments.skips_peers || request.inputs[0].starts_with("builtin:")) return result;
  result["openvdb"] = time_builder(arguments.runs, *output, [&] {
    with_threads(request.threads.value_or(usable_core_count()),
                 [&] { build_with_openvdb(read_corners(request, header.grid()), *output); });
  });
  result["times_openvdb"] =
      result["openvdb"]["seconds"].get<double>() / result["octavo"]["seconds"].get<double>();
#endif
  return result;
}

}  // namespace

void add_build_command(CLI::App& app) {
  const auto arguments = std::make_shared<Arguments>();
  arguments->runs = 3;
  add_command(app, "build", "Seconds from file to file", arguments,
              [arguments] { return run(*arguments); });
}

}  // namespace octavo::bench
