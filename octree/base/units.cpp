#include "octree/base/units.h"

#include <fmt/core.h>

namespace octavo {

std::string format_bytes(u64 bytes) {
  if (bytes < kKiB) return fmt::format("{} bytes", bytes);
  auto value = static_cast<double>(bytes) / kKiB;
  for (const char* unit : {"KiB", "MiB", "GiB"}) {
    if (value < kKiB) return fmt::format("{:.1f} {}", value, unit);
    value /= kKiB;
  }
  return fmt::format("{:.1f} TiB", value);
}

std::string format_size_option(u64 bytes) { return fmt::format("{}M", divide_up(bytes, kMiB)); }

}  // namespace octavo
