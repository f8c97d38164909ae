#include <CLI/CLI.hpp>

#include "renderer/cli/command_line.h"
#include "tests/bench/bench.h"
#include "tests/support/forest.h"
#include "tests/support/meshes.h"

namespace octavo::bench {

CLI::App* add_command(CLI::App& app, const char* name, const char* description,
                      const std::shared_ptr<Arguments>& arguments,
                      const std::function<Json()>& run) {
  CLI::App* command = app.add_subcommand(name, description);
  command
      ->add_option("INPUT", arguments->inputs,
                   "What `octavo build` takes, or for rays an octree file")
      ->required();
  add_settings(*command, {Setting::Group::kBuilding}, arguments->settings);
  command->add_option("--runs", arguments->runs, "Report the median of this many")
      ->check(CLI::Range(1, 1000));
  command->add_flag("--no-peers", arguments->skips_peers, "Time Octavo alone");
  command->add_flag("--json", arguments->as_json, "Print JSON");
  return command->callback([arguments, run] {
    arguments->build.inputs = {arguments->inputs.begin(), arguments->inputs.end()};
    arguments->given.insert("samples");  // 1, with any shading
    arguments->settings.apply_to(*arguments);
    const Json result = run();
    if (arguments->as_json) return fmt::print("{}", json_text(result));
    for (const auto& item : result.items())
      fmt::print("{:<22}{}\n", item.key(), item.value().dump());
  });
}

void add_drawing_settings(CLI::App& command, Arguments& arguments) {
  using enum Setting::Group;
  add_settings(command, {kCamera, kImage, kResources}, arguments.settings);
}

File open_or_build(const BuildRequest& request) {
  if (request.inputs[0].name == "bench:forest") {
    Sources forest;
    forest.push_back(test::make_forest(
        static_cast<int>(request.options.resolution.value_or(kDefaultResolution)), 8));
    return test::build(std::move(forest), request.options, {request.memory_bytes, request.threads});
  }
  if (OctreeFile::has_magic(request.inputs[0].name)) return File::open(request.inputs[0].name);
  Reporter silent;
  return build_temporary(
      request, std::filesystem::temp_directory_path(), [](auto) {}, silent);
}

double median_of(int runs, const std::function<double()>& measure) {
  std::vector<double> values(static_cast<size_t>(runs));
  std::generate(values.begin(), values.end(), measure);
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

}  // namespace octavo::bench

// NOLINTNEXTLINE(bugprone-exception-escape): only a faulty definition of an option throws here
int main(int argc, char** argv) {
  CLI::App app("Times Octavo beside its peers.", "octavo-bench");
  app.require_subcommand(0, 1);
  octavo::bench::add_traversal_command(app);
  octavo::bench::add_build_command(app);
  octavo::bench::add_streaming_command(app);
  octavo::bench::add_batch_command(app);
  octavo::bench::add_import_command(app);
  octavo::bench::add_changes_command(app);
  octavo::bench::add_accuracy_command(app);
  return octavo::run_command_line(app, argc, argv);
}
