#include "octree/format/export.h"
#include "octree/format/verify.h"
#include "renderer/api/bridge.h"

namespace octavo::v1 {

std::string_view version() { return OCTAVO_VERSION; }

Octree::Octree(const Path& path) try : state_(std::make_shared<State>(path)) {
} catch (...) {
  throw_as_public();
}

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

void Octree::verify(const Listener& listener) const try {
  ListenerReporter reporter(listener);
  octavo::verify(state_->file, reporter);
} catch (...) {
  throw_as_public();
}

void Octree::export_points(const Path& output, const Listener& listener) const try {
  ListenerReporter reporter(listener);
  octavo::export_points(state_->file, output, reporter);
} catch (...) {
  throw_as_public();
}

}  // namespace octavo::v1
