#pragma once

#include "renderer/session/image.h"
#include "renderer/session/session.h"

namespace octavo {

/// The float sums of one view's samples, and the image that they give so far. In whatever passes
/// they were added, the image is that of as many samples drawn at once.
class Film {
 public:
  /// Adds `samples`, or with 0 only develops the sums again. It starts anew if the camera, the
  /// environment map or a setting other than the exposure and the tone map has changed. After an
  /// exception it is as it was.
  void refine(Session& session, ImageSettings settings, const Camera& camera, u32 samples,
              std::stop_token stop = {});
  /// Call when the session has another file.
  void clear() { samples_ = 0; }

  [[nodiscard]] u32 samples() const { return samples_; }
  [[nodiscard]] const Image& image() const { return image_; }

 private:
  ImageSettings settings_;
  Camera camera_;
  std::weak_ptr<const EnvironmentMap> environment_;
  u32 samples_ = 0;
  Image image_;
  Image pass_;
};

}  // namespace octavo
