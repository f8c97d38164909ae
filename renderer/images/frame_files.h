#pragma once

#include <deque>

#include "renderer/images/layers.h"
#include "renderer/renderer.h"

namespace octavo {

/// How frames of one size fit into memory on their way to files.
struct FrameMemory {
  /// Throws, naming a cap that is enough, if `cap_bytes` has no room for one beside a renderer.
  FrameMemory(const ImageSettings& settings, std::span<const LayerFile> layers, u64 cap_bytes);

  u32 strip_rows;         // all of them, unless the frame is large
  u64 image_bytes;        // of a strip
  u64 encoding_bytes;     // beside that, while it is written
  u32 strip_threads = 0;  // that compress a strip beside the one that draws
};

/// The files of one frame. They are created at once, and appear when they are committed.
class FrameFiles {
 public:
  /// A path for each of `layers`, which must outlive this.
  FrameFiles(std::span<const LayerFile> layers, std::span<const Path> paths, glm::uvec2 size);

  /// The next rows. `buffer` is working memory, worth keeping from call to call.
  void add(const Image& rows, std::vector<u8>& buffer);
  /// Draws and adds all rows, a strip at a time.
  void draw(Renderer& renderer, const Camera& camera, const FrameMemory& memory);

  /// Replaces no earlier file unless all of the new ones are on the disk. See OutputFile::commit().
  void commit(bool syncs_names);

  [[nodiscard]] std::deque<OutputFile>& outputs() { return outputs_; }

 private:
  std::span<const LayerFile> layers_;
  glm::uvec2 size_;
  u32 rows_added_ = 0;
  u32 encoder_threads_ = 0;
  std::deque<OutputFile> outputs_;
  std::vector<std::unique_ptr<Encoder>> encoders_;
};

}  // namespace octavo
