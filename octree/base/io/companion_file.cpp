#include "octree/base/io/companion_file.h"

#include <algorithm>
#include <vector>

namespace octavo {
namespace {

std::optional<Path> find_ignoring_case(Path found, std::span<const Path> parts) {
  std::error_code unreadable;
  for (const Path& part : parts) {
    if (std::filesystem::exists(found / part, unreadable)) {
      found /= part;
      continue;
    }
    std::vector<Path> matches;
    for (const auto& entry :
         std::filesystem::directory_iterator(found.empty() ? "." : found, unreadable)) {
      const Path name = entry.path().filename();
      if (lower_case(name.string()) == lower_case(part.string())) matches.push_back(name);
    }
    if (matches.empty()) return std::nullopt;
    found /= *std::min_element(matches.begin(), matches.end());
  }
  if (!std::filesystem::is_regular_file(found, unreadable)) return std::nullopt;
  return found;
}

}  // namespace

std::optional<Path> find_companion(const Path& directory, std::string_view written_name) {
  std::string name(written_name);
  std::erase(name, '"');
  std::replace(name.begin(), name.end(), '\\', '/');
  const Path path = name;
  const std::vector<Path> parts(path.begin(), path.end());
  for (size_t first = 0; first < parts.size(); ++first) {
    if (auto found = find_ignoring_case(directory, std::span(parts).subspan(first))) return found;
  }
  return std::nullopt;
}

}  // namespace octavo
