#pragma once

#include <mutex>

#include "octree/base/io/workers.h"
#include "renderer/output/frame_files.h"

namespace octavo {

/// Encodes whole frames on all cores, while other threads wait for the disk to commit them.
class FrameWriter {
 public:
  /// How many frames are under way at once.
  struct Plan {
    /// With no room for two frames, or with frames that go in strips, there are no encoders.
    Plan(const ImageSettings& settings, const FrameMemory& memory, u64 cap_bytes);

    size_t encoders = 0;
    size_t waiting_frames = 0;
    u64 bytes = 0;
  };

  /// `on_frame` is called from any thread, once a frame's files are in place. `outputs` must
  /// outlive the writer.
  FrameWriter(const Plan& plan, std::span<const AovFile> outputs, std::function<void()> on_frame);

  // All of these may be called from any thread. They throw what went wrong with an earlier frame.

  /// An image to fill, which goes back to the writer when it is let go.
  std::shared_ptr<Image> take_image();
  /// Waits if the encoders are behind.
  void write(std::shared_ptr<Image> image, std::vector<Path> paths);
  void commit(std::shared_ptr<FrameFiles> files);
  void finish();

 private:
  std::span<const AovFile> aov_files_;
  std::function<void()> on_frame_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Image>> spare_images_;
  size_t image_count_ = 0;
  Workers committers_;
  Workers encoders_;
};

}  // namespace octavo
