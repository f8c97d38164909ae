#include "scenes/cameras/keyframes.h"

#include "octree/base/error.h"
#include "octree/base/text/words.h"

namespace octavo {
namespace {

constexpr u32 kDefaultFramesPerSpan = 30;

struct Keyframe {
  double time;
  Camera camera;
};

// Each value that is left out stays that of the keyframe before.
Keyframe read_keyframe(const Json& json, const Keyframe& before, bool is_first) {
  if (!json.is_object()) throw Error("it is not an object");
  if (is_first && !(json.contains("eye") && json.contains("target")))
    throw Error(R"(it needs an "eye" and a "target")");
  Keyframe key{before.time + 1, before.camera};
  for (const auto& item : json.items()) {
    const auto point = [&] {
      const std::vector<double> numbers = json_numbers(item.value(), item.key(), 3);
      return glm::dvec3(numbers[0], numbers[1], numbers[2]);
    };
    if (item.key() == "time") {
      key.time = json_number(item.value(), item.key());
    } else if (item.key() == "eye") {
      key.camera.eye = point();
    } else if (item.key() == "target") {
      key.camera.target = point();
    } else if (item.key() == "up") {
      key.camera.up = point();
    } else if (item.key() == "fov") {
      key.camera.fov_degrees = json_number(item.value(), item.key());
    } else {
      throw Error("{} is not time, eye, target, up or fov", quoted_text(item.key()));
    }
  }
  if (!is_first && key.time <= before.time) throw Error("its time is not after the one before");
  (void)key.camera.basis();
  return key;
}

// A cubic Hermite curve whose slopes come from the neighbours (Catmull and Rom). It rests at a
// value that two keyframes in a row have.
class Curve {
 public:
  Curve(std::vector<Keyframe> keys, bool loops) : keys_(std::move(keys)), loops_(loops) {
    if (loops)
      keys_.push_back({keys_.back().time + duration() / static_cast<double>(keys_.size() - 1),
                       keys_[0].camera});
  }

  [[nodiscard]] double duration() const { return keys_.back().time - keys_[0].time; }

  [[nodiscard]] Camera at(double share) const {
    const double time = keys_[0].time + share * duration();
    const auto after = std::upper_bound(keys_.begin() + 1, keys_.end() - 1, time,
                                        [](double t, const Keyframe& key) { return t < key.time; });
    const auto span = static_cast<size_t>(after - keys_.begin()) - 1;
    Camera camera = keys_[span].camera;
    camera.eye = value(&Camera::eye, span, time);
    camera.target = value(&Camera::target, span, time);
    camera.up = value(&Camera::up, span, time);
    camera.fov_degrees = std::clamp(value(&Camera::fov_degrees, span, time),
                                    Camera::kFovDegrees.least, Camera::kFovDegrees.most);
    return camera;
  }

 private:
  template <typename Value>
  [[nodiscard]] Value chord(Value Camera::*member, size_t span) const {
    return (keys_[span + 1].camera.*member - keys_[span].camera.*member) /
           (keys_[span + 1].time - keys_[span].time);
  }

  template <typename Value>
  [[nodiscard]] Value slope(Value Camera::*member, size_t key) const {
    const size_t last = keys_.size() - 2;
    const size_t before_first = loops_ ? last : 0;
    const Value in = chord(member, key > 0 ? key - 1 : before_first);
    const Value out = chord(member, key <= last ? key : last - before_first);
    return in == Value(0) || out == Value(0) ? Value(0) : (in + out) / 2.0;
  }

  template <typename Value>
  [[nodiscard]] Value value(Value Camera::*member, size_t span, double time) const {
    const double length = keys_[span + 1].time - keys_[span].time;
    const double u = (time - keys_[span].time) / length;
    return keys_[span].camera.*member +
           (chord(member, span) * (u * (3 - 2 * u)) + slope(member, span) * ((1 - u) * (1 - u)) -
            slope(member, span + 1) * (u * (1 - u))) *
               (u * length);
  }

  std::vector<Keyframe> keys_;
  bool loops_;
};

}  // namespace

CameraList read_keyframes(const Json& path, const Camera& defaults) {
  for (const auto& item : path.items()) {
    if (item.key() != "keyframes" && item.key() != "frames" && item.key() != "loop")
      throw Error("{} is not keyframes, frames or loop", quoted_text(item.key()));
  }
  if (!path["keyframes"].is_array() || path["keyframes"].size() < 2)
    throw Error("\"keyframes\" must be a list of two or more");
  const Json loop = path.value("loop", Json(false));
  if (!loop.is_boolean()) throw Error("\"loop\" must be true or false");
  std::vector<Keyframe> keys;
  for (const Json& json : path["keyframes"]) {
    try {
      keys.push_back(
          read_keyframe(json, keys.empty() ? Keyframe{-1, defaults} : keys.back(), keys.empty()));
    } catch (const Error& cause) {
      throw Error("keyframe {}: {}", keys.size(), cause.what());
    }
  }
  const double last_frame = loop ? 0 : 1;  // a loop's last would be its first
  const double spans = static_cast<double>(keys.size()) - last_frame;
  const double count =
      json_number(path.value("frames", Json(spans * kDefaultFramesPerSpan + last_frame)), "frames");
  if (count != std::floor(count) || count < 1 || count > kMaxFrames)
    throw Error("\"frames\" must be a whole number from 1 to {}", kMaxFrames);

  return {static_cast<size_t>(count),
          [curve = Curve(std::move(keys), loop), steps = std::max(count - last_frame, 1.0)](
              size_t index) { return curve.at(static_cast<double>(index) / steps); }};
}

}  // namespace octavo
