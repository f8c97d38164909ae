#include "octree/builder/encode/filtered.h"

namespace octavo {
namespace {

std::array<Float4, 3> transposed(const Float4* four) {
  const Float4 low01 = __builtin_shufflevector(four[0], four[1], 0, 4, 1, 5);
  const Float4 low23 = __builtin_shufflevector(four[2], four[3], 0, 4, 1, 5);
  const Float4 high01 = __builtin_shufflevector(four[0], four[1], 2, 6, 3, 7);
  const Float4 high23 = __builtin_shufflevector(four[2], four[3], 2, 6, 3, 7);
  return {__builtin_shufflevector(low01, low23, 0, 1, 4, 5),
          __builtin_shufflevector(low01, low23, 2, 3, 6, 7),
          __builtin_shufflevector(high01, high23, 0, 1, 4, 5)};
}

Float4 take_colors(const Float4* sums, ChildValues& values) {
  const Srgb& srgb = Srgb::tables();
  Float4 total{};
  for (u32 group = 0; group < values.group_count(); ++group) {
    std::array<Float4, 4> bytes;
    for (Float4& child : bytes) {
      const Float4 light = *sums / std::max((*sums)[3], 1e-30F);
      ++sums;
      total += light;
      child = unpack_bytes(srgb.from_linear(light));
    }
    values.groups[group] = transposed(bytes.data());
  }
  return total;
}

// This is aligned_with() and pack_normal() for four children at once, without the rounding.
Float4 take_normals(const Float4* sums, ChildValues& values) {
  Float4 reference{};
  std::array<Float4, 3> total{};
  for (u32 group = 0; group < values.group_count(); ++group) {
    const auto [x, y, z] = transposed(sums + size_t{4} * group);
    const Float4 squared = x * x + y * y + z * z + 1e-36F;
    Float4 scale = 1 / Float4{std::sqrt(squared[0]), std::sqrt(squared[1]), std::sqrt(squared[2]),
                              std::sqrt(squared[3])};
    if (group == 0) reference = sums[0] * scale[0];
    const Float4 along = (x * reference[0] + y * reference[1] + z * reference[2]) * scale;
    scale = along < -0.5F ? -scale : scale;
    const std::array unit = {x * scale, y * scale, z * scale};
    for (size_t axis = 0; axis < 3; ++axis) {
      total[axis] += unit[axis];
      values.groups[group][axis] = unit[axis] * 127 + 128;
    }
  }
  return Float4{sum_lanes(total[0]), sum_lanes(total[1]), sum_lanes(total[2]), 0};
}

}  // namespace

void encode_constant(u32 value, CellRun& cells) {
  append_value(value, cells.records);
  cells.records.push_back(0);
}

Float4 encode_children(u32 channel, const Float4* children, u32 count, bool is_exact,
                       CellRun& cells) {
  ChildValues values;
  values.count = count;
  const bool is_normal = channel == CHANNEL_NORMAL;
  const Float4 total = is_normal ? take_normals(children, values) : take_colors(children, values);
  const u32 mean = is_normal ? pack_normal(total) : Srgb::tables().from_linear(total / total[3]);
  const Tolerance for_light = is_exact || channel == CHANNEL_EMISSION ? kLossless : kColorTolerance;
  append_value(mean, cells.records);
  cells.records.push_back(
      encode_channel(values, mean, is_normal ? kNormalTolerance : for_light, cells.details));
  return total;
}

Filtered encode_node(std::span<const Filtered> children, u32 channels, CellRun& cells) {
  Filtered whole;
  for (const Filtered& child : children) whole.add(child);
  for (u32 channel = 0; channel < channels; ++channel) {
    std::array<Float4, 64 + 3> sums;
    for (size_t rank = 0; rank < children.size(); ++rank) sums[rank] = children[rank].sums[channel];
    std::fill_n(&sums[children.size()], 3, Float4{});
    encode_children(channel, sums.data(), static_cast<u32>(children.size()), whole.is_exact, cells);
  }
  return whole;
}

}  // namespace octavo
