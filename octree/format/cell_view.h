#pragma once

#include "octree/base/color.h"
#include "octree/format/header.h"

namespace octavo {

/// Of the front, and as long as CONTOUR_NORM when the signs of its components are dropped.
inline Float4 contour_normal(u32 contour) {
  const Float4 normal = __builtin_convertvector(
      (Int4{contour_x(contour), contour_y(contour), contour_z(contour), 0}), Float4);
  return (contour & CONTOUR_REVERSED) != 0 ? -normal : normal;
}

/// The attributes of one cell in a page, which must outlive the view.
class CellView {
 public:
  /// What all cells of a file share.
  struct Layout {
    explicit Layout(const Header& header)
        : records(header.records()), default_color(header.default_color()) {}
    u32 records;
    u32 default_color;
  };

  CellView(const Layout& layout, const u8* page, u32 cell, u64 mask)
      : layout_(layout), page_(page), cell_(cell), mask_(mask) {
    find_channels(page, cell, layout.records, &channels_);
  }

  [[nodiscard]] u32 mean(u32 channel) const {
    return mean_value(page_, &channels_, mask_, channel, default_of(channel));
  }
  /// With what stands in where the cell lacks the channel.
  [[nodiscard]] u32 value(u32 bit, u32 channel) const {
    if (has_channel(channels_.present, channel))
      return child_value(page_, &channels_, mask_, bit, channel, 0);
    if (channel == CHANNEL_BACK_COLOR) return value(bit, CHANNEL_COLOR);
    if (channel == CHANNEL_BACK_EMISSION) return value(bit, CHANNEL_EMISSION);
    if (channel != CHANNEL_NORMAL) return default_of(channel);
    const auto contour = static_cast<u32>(contours(bit));
    return contour == CONTOUR_OF_CUBES ? NO_NORMAL : pack_normal(contour_normal(contour));
  }
  /// As child_contours() gives them.
  [[nodiscard]] u64 contours(u32 bit) const {
    const bool has_contours = layout_.records == RECORDS_WITH_CONTOURS;
    return load_contours(page_, cell_, has_contours ? cell_contour(page_, cell_) : CONTOUR_OF_CUBES,
                         mask_, bit);
  }

 private:
  [[nodiscard]] u32 default_of(u32 channel) const {
    return channel == CHANNEL_COLOR ? layout_.default_color : 0;
  }

  Layout layout_;
  const u8* page_;
  u32 cell_;
  u64 mask_;
  CellChannels channels_{};
};

}  // namespace octavo
