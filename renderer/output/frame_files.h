#pragma once

#include <deque>

#include "renderer/output/frame_memory.h"
#include "renderer/session/session.h"

namespace octavo {

/// The files of one frame. They are created at once, and appear when they are committed.
class FrameFiles {
 public:
  /// A path for each of `aov_files`, which must outlive this.
  FrameFiles(std::span<const AovFile> aov_files, std::span<const Path> paths, glm::uvec2 size);

  /// The next rows. `buffer` is working memory, worth keeping from call to call.
  void add(const Image& rows, std::vector<u8>& buffer);
  /// Draws and adds all rows, a strip at a time.
  void draw(Session& session, const Camera& camera, const FrameMemory& memory,
            const std::stop_token& stop);

  /// See OutputFile::commit_all().
  void commit(bool syncs_names);

  [[nodiscard]] std::deque<OutputFile>& outputs() { return outputs_; }

 private:
  std::span<const AovFile> aov_files_;
  glm::uvec2 size_;
  u32 rows_added_ = 0;
  u32 encoder_threads_ = 0;
  std::deque<OutputFile> outputs_;
  std::vector<std::unique_ptr<Encoder>> encoders_;
};

}  // namespace octavo
