#pragma once

#include "tests/support/meshes.h"
#include "tests/support/samples.h"
#include "tests/support/temp_folder.h"

namespace octavo::test {

using Colors = std::map<VoxelKey, u32>;
using Short = std::uint16_t;

constexpr u32 kRed = 0x0000FF;
constexpr u32 kBlue = 0xFF0000;

/// Writes an input, builds it, and gives the colour of each voxel.
class Formats : public testing::Test {
 protected:
  File built(const BuildRequest& request) {
    return build_temporary(
        request, folder_.path(), [](std::span<const Path>) {}, warnings_);
  }
  Colors colors_of(const BuildRequest& request) {
    Colors colors;
    for (const auto& [key, channels] : voxels_of(built(request)))
      colors[key] = channels[0] & 0xFFFFFF;
    return colors;
  }
  Colors colors_of(const Path& path, const BuildOptions& options) {
    return colors_of(request_for(path, options));
  }
  Colors read(const std::string& name, const std::string& content,
              const BuildOptions& options = in_unit_voxels(8)) {
    return colors_of(folder_.write(name, content), options);
  }
  std::string fault(const std::string& name, const std::string& content) {
    return error_of([&] { read(name, content); });
  }

  const Colors two_points_ = {{{1, 2, 3}, kRed}, {{6, 0, 4}, kBlue}};
  TempFolder folder_;
  Warnings warnings_;
};

}  // namespace octavo::test
