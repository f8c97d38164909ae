#include "renderer/output/frame_files.h"

#include <utility>

namespace octavo {

FrameFiles::FrameFiles(std::span<const AovFile> aov_files, std::span<const Path> paths,
                       glm::uvec2 size)
    : aov_files_(aov_files), size_(size), encoders_(aov_files.size()) {
  for (const Path& path : paths) outputs_.emplace_back(path);
}

void FrameFiles::add(const Image& rows, std::vector<u8>& buffer) {
  rows_added_ += rows.size.y;
  for (size_t index = 0; index < aov_files_.size(); ++index) {
    if (!encoders_[index])
      encoders_[index] = aov_files_[index].make_encoder(size_, outputs_[index], encoder_threads_);
    encoders_[index]->add_rows(aov_files_[index].rows_of(rows, buffer));
    if (rows_added_ == size_.y) encoders_[index].reset();
  }
}

void FrameFiles::draw(Session& session, const Camera& camera, const FrameMemory& memory,
                      const std::stop_token& stop) {
  encoder_threads_ = memory.strip_threads;
  Image strip;
  std::vector<u8> buffer;
  while (rows_added_ < size_.y) {
    std::optional region = FrameRegion{0, camera, rows_added_, memory.strip_rows};
    session.render([&] { return std::exchange(region, std::nullopt); },
                   [&](const TilePixels& tile) { strip.paste(tile); }, stop);
    add(strip, buffer);
  }
}

void FrameFiles::commit(bool syncs_names) {
  std::vector<OutputFile*> files;
  for (OutputFile& output : outputs_) files.push_back(&output);
  OutputFile::commit_all(files, syncs_names);
}

}  // namespace octavo
