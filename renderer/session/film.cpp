#include "renderer/session/film.h"

#include <utility>

namespace octavo {
namespace {

// Without what leaves the sums so far as they are.
ImageSettings undeveloped(ImageSettings settings) {
  settings.samples = 0;
  settings.exposure_stops = 0;
  settings.has_tone_map = true;
  return settings;
}

}  // namespace

void Film::refine(Session& session, ImageSettings settings, const Camera& camera, u32 samples,
                  std::stop_token stop) {
  settings.keeps_sums = settings.shading != Shading::kNone;
  const auto configure = [&](u32 kept) {
    if (kept + samples == 0) throw Error("a new image needs 1 sample or more");
    if (samples > kMaxSamples - kept) throw Error("an image has {} samples at most", kMaxSamples);
    settings.samples = kept + samples;
    session.configure(settings);
    return kept;
  };
  u32 kept = configure(undeveloped(settings) == settings_ && camera == camera_ ? samples_ : 0);
  if (kept > 0 && session.environment() != environment_.lock()) kept = configure(0);
  // A lone sample has hard shadows and blended occlusion, so it is no start for more.
  if (kept == 1 || !settings.keeps_sums) kept = 0;

  std::optional region = FrameRegion{0, camera};
  region->earlier = {kept, image_.planes[kFilmPlane]};
  session.render([&] { return std::exchange(region, std::nullopt); },
                 [&](const TilePixels& tile) { pass_.paste(tile); }, std::move(stop));
  // Depth and the G-buffer are of the first sample.
  for (const Plane plane : {kDepthPlane, kGbufferPlane}) {
    if (kept > 0) std::swap(pass_.planes[plane], image_.planes[plane]);
  }
  std::swap(image_, pass_);
  settings_ = undeveloped(settings);
  camera_ = camera;
  environment_ = session.environment();
  samples_ = settings.samples;
}

}  // namespace octavo
