#pragma once

#include "renderer/output/aov_file.h"

namespace octavo {

/// How frames of one size fit into memory on their way to files.
struct FrameMemory {
  /// Throws, naming a cap that is enough, if `cap_bytes` is under least_cap().
  FrameMemory(const ImageSettings& settings, std::span<const AovFile> outputs, u64 cap_bytes);

  /// What one frame takes beside a renderer.
  static u64 least_cap(const ImageSettings& settings, std::span<const AovFile> outputs);
  /// Throws, naming `least`, if the cap is under that.
  static void expect_cap(const ImageSettings& settings, u64 cap_bytes, u64 least);

  u64 renderer_bytes;     // the least that is left for one
  u32 strip_rows;         // all of them, unless the frame is large
  u64 image_bytes;        // of a strip
  u64 encoding_bytes;     // beside that, while it is written
  u32 strip_threads = 0;  // that compress a strip beside the one that draws
};

}  // namespace octavo
