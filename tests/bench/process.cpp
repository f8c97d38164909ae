#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "octree/base/io/machine.h"
#include "tests/bench/bench.h"

namespace octavo::bench {

Json time_process(int runs, const Path& output, const std::function<void()>& work) {
  u64 peak_bytes = 0;
  const double seconds = median_of(runs, [&] {
    std::filesystem::remove(output);
    const Stopwatch stopwatch;
    const pid_t child = fork();
    if (child == 0) {
      try {
        work();
      } catch (const std::exception& failure) {
        fmt::print(stderr, "{}\n", failure.what());
        _exit(1);
      }
      _exit(0);
    }
    int status = 0;
    rusage usage{};
    if (child < 0 || wait4(child, &status, 0, &usage) < 0 || status != 0)
      throw Error("the timed process failed");
    peak_bytes = std::max(peak_bytes, static_cast<u64>(usage.ru_maxrss) * kKiB);
    return stopwatch.seconds();
  });
  Json result = {{"seconds", seconds}, {"peak_mib", peak_bytes / kMiB}};
  if (!output.empty()) result["file_bytes"] = std::filesystem::file_size(output);
  return result;
}

TempDirectory::TempDirectory(const std::optional<Path>& parent)
    : path((parent ? *parent : std::filesystem::temp_directory_path()) /
           fmt::format("octavo-bench-{}", getpid())) {
  if (!std::filesystem::create_directory(path)) throw Error("{} is in the way", path.string());
}

TempDirectory::~TempDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

}  // namespace octavo::bench
