// The file's table of channels.
#pragma once

#include <array>
#include <string>

#include "kernels/shared/attributes.h"

namespace octavo {

/// Type and filter let a program carry along a channel that it does not know.
struct Channel {
  enum Type : u8 { kSrgb, kDirection, kInteger, kDensities, kContours };
  /// How a coarse cell's value follows from those below it.
  enum Filter : u8 { kLinearMean, kAlignedMean, kMajority, kProjection, kBound };
  enum Codec : u8 { kBlocks, kSurfaceWords };

  /// One of kernels/shared/attributes.h, with its usual default.
  static Channel of(u32 number);
  [[nodiscard]] std::string name() const;
  /// Whether a reader can find the other channels beside it.
  [[nodiscard]] bool is_readable() const;

  u8 number = 0;
  Type type = kSrgb;
  Filter filter = kLinearMean;
  Codec codec = kBlocks;
  u32 default_value = 0;
};
static_assert(sizeof(Channel) == 8);

using ChannelTable = std::array<Channel, MAX_CHANNELS + 1>;

}  // namespace octavo
