#pragma once

#include <array>

#include "octree/format/grid.h"

namespace octavo {

/// Finds out whether a file's colours run to 1, to 255 or to 65535. The median decides, so that a
/// few values that overshoot do not darken all others.
class ColorRange {
 public:
  static constexpr std::array<float, 3> kWhites = {1, 255, 65535};

  void add(const glm::vec3& color) {
    // Colours a little over 1 are rounding or highlights, not bytes. Black fits any range.
    const float top = largest(color);
    counts_[size_t{top >= 2} + size_t{top > 256}] += u64{top > 0};
  }
  void add(const ColorRange& other) {
    for (size_t range = 0; range < counts_.size(); ++range) counts_[range] += other.counts_[range];
  }

  [[nodiscard]] bool is_all_black() const { return counts_ == decltype(counts_){}; }
  [[nodiscard]] float white() const {
    if (is_all_black() || counts_[0] > counts_[1] + counts_[2]) return kWhites[0];
    return kWhites[counts_[0] + counts_[1] > counts_[2] ? 1 : 2];
  }

 private:
  std::array<u64, 3> counts_{};  // of the colours that each range is the least to hold
};

}  // namespace octavo
