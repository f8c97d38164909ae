#include "octree/format/verify.h"
#include "renderer/api/bridge.h"

namespace octavo::v1 {

std::string_view version() { return OCTAVO_VERSION; }

Octree::Octree(const Path& path) : state_(std::make_shared<State>(path)) {}

Info Octree::info() const {
  const Header& header = state_->file.header();
  return {header.version,
          header.voxel_count,
          header.resolution,
          header.voxel_size,
          header.origin,
          static_cast<Axis>(header.up_axis),
          header.address_space_bytes(),
          header.file_bytes()};
}

void Octree::verify(const Listener& listener) const {
  ListenerReporter reporter(listener);
  octavo::verify(state_->file, reporter);
}

}  // namespace octavo::v1
