#include "octree/base/io/machine.h"
#include "tests/bench/bench.h"
#include "tests/bench/peers.h"

namespace octavo::bench {
namespace {

Json run(const Arguments& arguments) {
  const BuildRequest& request = arguments.build;
  const TempDirectory folder(request.temp_directory);
  const Path output = folder.path / "built";

  Json result;
  result["octavo"] = time_process(arguments.runs, output, [&] {
    Reporter silent;
    build_file(request, output, silent);
  });
  const Header header = OctreeFile(output).header();
  const auto bits_per_voxel = [&](u64 bytes) {
    return 8 * static_cast<double>(bytes) / static_cast<double>(header.voxel_count);
  };
  result["voxels"] = header.voxel_count;
  result["bits_per_voxel"] = {{"address_space", bits_per_voxel(header.address_space_bytes())},
                              {"disk", bits_per_voxel(header.file_bytes())}};
#ifdef OCTAVO_WITH_OPENVDB
  if (arguments.skips_peers || request.inputs[0].name.starts_with("builtin:")) return result;
  result["openvdb"] = time_process(arguments.runs, output, [&] {
    with_threads(request.threads.value_or(usable_core_count()),
                 [&] { build_with_openvdb(read_corners(request, header.grid()), output); });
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
