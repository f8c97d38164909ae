#include "octree/base/io/machine.h"

#include <malloc.h>
#include <oneapi/tbb/info.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "octree/base/io/file.h"

namespace octavo {

u64 usable_memory_bytes() {
  u64 bytes = static_cast<u64>(sysconf(_SC_PHYS_PAGES)) * static_cast<u64>(sysconf(_SC_PAGESIZE));
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0)
      bytes = std::min<u64>(bytes, limit.rlim_cur);
  }
  std::ifstream groups("/proc/self/cgroup");
  // Lines read "0::/path" in cgroup v2 and "N:memory:/path" in v1. Limits above the group bind too.
  for (std::string line; std::getline(groups, line);) {
    const bool version_2 = line.starts_with("0::");
    if (!version_2 && line.find(":memory:") == std::string::npos) continue;
    const Path root = version_2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (Path group = line.substr(line.find(":/") + 2);; group = group.parent_path()) {
      std::ifstream limit_file(root / group / (version_2 ? "memory.max" : "memory.limit_in_bytes"));
      if (u64 limit = 0; limit_file >> limit) bytes = std::min(bytes, limit);
      if (!group.has_relative_path()) break;
    }
  }
  return bytes;
}

unsigned usable_core_count() { return static_cast<unsigned>(tbb::info::default_concurrency()); }

void release_free_memory() { malloc_trim(0); }

}  // namespace octavo
