#include "octree/format/channels.h"

namespace octavo {

Channel Channel::of(u32 number) {
  const auto byte = static_cast<u8>(number);
  switch (number) {
    case CHANNEL_COLOR:
      return {byte, kSrgb, kLinearMean, kBlocks, DEFAULT_COLOR};
    case CHANNEL_NORMAL:
      return {byte, kDirection, kAlignedMean, kBlocks, NO_NORMAL};
    case CHANNEL_COVERAGE:
      return {byte, kDensities, kProjection};
    case CHANNEL_SURFACE:
      return {byte, kContours, kBound, kSurfaceWords};
    default:
      return {byte};
  }
}

std::string Channel::name() const {
  constexpr std::array kNames = {"color",    "normal",     "emission",
                                 "coverage", "back_color", "back_emission"};
  if (number == CHANNEL_SURFACE) return "surface";
  return number < kNames.size() ? kNames[number] : "channel_" + std::to_string(number);
}

bool Channel::is_readable() const {
  return number == CHANNEL_SURFACE ? codec == kSurfaceWords
                                   : number < MAX_CHANNELS && codec == kBlocks;
}

}  // namespace octavo
