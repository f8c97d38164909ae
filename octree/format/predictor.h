// A stored page holds how far values are from these guesses. They are part of the format.
#pragma once

#include "octree/format/cell_view.h"

namespace octavo {

/// The middle field of a contour that has this normal, if it went through the centroid of the
/// children. It is even, as are the middles of all but thin contours.
inline u32 guess_middle(u32 contour, u64 mask) {
  const u64 sums = child_sums(mask);
  const auto count = static_cast<int>(sums >> 48);
  if (count == 0) return 128;
  const auto doubled = [&](int shift) {
    return 2 * static_cast<int>(sums >> shift & 0xFFFF) - 3 * count;
  };
  const int along = contour_x(contour) * doubled(0) + contour_y(contour) * doubled(16) +
                    contour_z(contour) * doubled(32);
  return static_cast<u32>(128 + 2 * (along * CONTOUR_STEPS / (4 * CONTOUR_NORM * count))) & 255;
}

/// Guesses the means of a page's cells, in their order. A normal is guessed from its contour, and
/// anything else from the last cell that had the channel.
class Predictor {
 public:
  u32 mean_steps(u32 channel, u32 mean, u32 contour) {
    const u32 steps = bytewise_sum(mean, negated(guess(channel, contour)));
    last_[channel] = mean;
    return bytewise_sum(steps, negated(shared_step(channel, steps)));
  }
  u32 restore_mean(u32 channel, u32 steps, u32 contour) {
    return last_[channel] = bytewise_sum(bytewise_sum(steps, shared_step(channel, steps)),
                                         guess(channel, contour));
  }

 private:
  static u32 bytewise_sum(u32 a, u32 b) {
    return (((a & 0xFF00FF) + (b & 0xFF00FF)) & 0xFF00FF) |
           (((a & 0xFF00) + (b & 0xFF00)) & 0xFF00);
  }
  static u32 negated(u32 value) { return bytewise_sum(~value, 0x010101); }
  // Red and blue mostly change as green does.
  static u32 shared_step(u32 channel, u32 steps) {
    return channel == CHANNEL_COLOR || channel == CHANNEL_BACK_COLOR ? (steps >> 8 & 255) * 0x010001
                                                                     : 0;
  }

  [[nodiscard]] u32 guess(u32 channel, u32 contour) const {
    if (channel != CHANNEL_NORMAL || contour == CONTOUR_OF_CUBES) return last_[channel];
    const Float4 normal = contour_normal(contour);
    const auto length = static_cast<float>(static_cast<int>(length3(normal)));
    return pack_bytes((__builtin_convertvector(normal * 127 / length, Int4) + 128) & 255);
  }

  std::array<u32, MAX_CHANNELS> last_{};
};

}  // namespace octavo
