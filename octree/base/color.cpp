#include "octree/base/color.h"

#include <glm/glm.hpp>
#include <glm/gtc/color_space.hpp>

namespace octavo {

const Srgb& Srgb::tables() {
  static const Srgb tables;
  return tables;
}

Srgb::Srgb() {
  const auto to_linear = [](double byte) {
    return glm::convertSRGBToLinear(glm::dvec3(byte / 255)).x;
  };
  size_t step = 0;
  for (size_t byte = 0; byte < linear_.size(); ++byte) {
    linear_[byte] = static_cast<float>(to_linear(static_cast<double>(byte)));
    const double next_from = to_linear(static_cast<double>(byte) + 0.5) * kSteps;
    for (; step < encoded_.size() && static_cast<double>(step) < next_from; ++step) {
      encoded_[step] = static_cast<u8>(byte);
    }
  }
}

}  // namespace octavo
