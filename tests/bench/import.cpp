#include <cmath>

#include "tests/bench/bench.h"
#include "tests/support/samples.h"

namespace octavo::bench {
namespace {

struct ImportArguments : Arguments {
  std::optional<u64> bytes;
};

Json time_sample(const ImportArguments& arguments, const test::Sample& sample) {
  const TempDirectory folder(arguments.build.temp_directory);
  const auto side = static_cast<u32>(
      std::sqrt(static_cast<double>(arguments.bytes.value_or(kGiB)) / sample.bytes_per_point));
  sample.write(folder.path / sample.name, side);
  double megabytes = 0;
  for (const auto& file : std::filesystem::directory_iterator(folder.path))
    megabytes += static_cast<double>(file.file_size()) / 1e6;

  BuildRequest request = arguments.build;
  request.inputs = {folder.path / sample.name};
  Reporter silent;
  const Path output = folder.path / "built";
  Json result = time_process(arguments.runs, output, [&] { build_file(request, output, silent); });
  const double seconds = result["seconds"];
  result.update({{"megabytes", megabytes},
                 {"megabytes_per_second", megabytes / seconds},
                 {"million_points_per_second", 1e-6 * side * side / seconds}});
  // Text is parsed as it is opened. Most binary files are read only later.
  result["opening_seconds"] = time_process(arguments.runs, {}, [&] {
    Workspace workspace(MemoryPlan(request.memory_bytes, request.threads), folder.path, silent);
    request.options.attributes = Attributes::kNone;
    (void)open_inputs(request, workspace);
  })["seconds"];
  return result;
}

Json run(const ImportArguments& arguments) {
  Json result;
  for (const std::string& name : arguments.inputs) {
    std::string known;
    for (const test::Sample& sample : test::samples()) {
      known += " " + sample.name;
      if (name == "all" || name == sample.name)
        result[sample.name] = time_sample(arguments, sample);
    }
    if (name != "all" && !result.contains(name))
      throw Error("{} is not all or one of{}", name, known);
  }
  return result;
}

}  // namespace

void add_import_command(CLI::App& app) {
  const auto arguments = std::make_shared<ImportArguments>();
  arguments->runs = 1;
  CLI::App* command = add_command(
      app, "import",
      "Each format, on files that it writes. INPUT is all, or a name such as points.las", arguments,
      [arguments] { return run(*arguments); });
  add_option(
      *command, "--bytes", "SIZE", "Of each file (default 1G)",
      [arguments](const std::string& text) { arguments->bytes = byte_count(4 * kKiB).read(text); });
}

}  // namespace octavo::bench
