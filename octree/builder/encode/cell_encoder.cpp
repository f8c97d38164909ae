#include "octree/builder/encode/cell_encoder.h"

#include "octree/format/cell_view.h"

namespace octavo {
namespace {

// In squared sRGB steps. A back that is nearer its front than this is not stored.
constexpr float kLeastBackDifference = 400;
// At a sharp crease, a normal may be this much farther from its sheet's, in squared distance.
constexpr float kCreaseLeniency = 8;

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

bool differs(const ChildSums& fronts, const ChildSums& backs, u32 count, float least) {
  const auto bytes = [](Float4 sum) {
    return unpack_bytes(Srgb::tables().from_linear(sum / std::max(sum[3], 1e-30F)));
  };
  for (u32 rank = 0; rank < count; ++rank) {
    const Float4 difference = bytes(fronts[rank]) - bytes(backs[rank]);
    if (dot3(difference, difference) > least) return true;
  }
  return false;
}

float normal_error(float cosine) { return 2 * (1 - cosine) * 127 * 127; }

}  // namespace

void ChildLight::hide_inner_layers(const CellSurface& surface, u64 mask) {
  if (!has_backs) return;
  for_each_bit(mask, [&](u32 bit) {
    const Slab slab = surface.drawn_slab(bit);
    const size_t axis = longest_lane(slab.normal);
    const Extent heights{slab.extent.low / slab.normal[axis], slab.extent.high / slab.normal[axis]};
    const int step = heights.middle() > 0 ? 1 : -1;
    const int beyond = child_coordinates(bit)[static_cast<int>(axis)] + step;
    const u32 other = bit + static_cast<u32>(step * (1 << 2 * axis));
    if (std::max(std::abs(heights.low), std::abs(heights.high)) < 0.5F || beyond < 0 ||
        beyond > 3 || (mask >> other & 1) == 0)
      return;
    const auto faces_beyond = [&](u32 child) {
      return contour_normal(surface.first_contour(child))[axis] * static_cast<float>(step) > 0;
    };
    for (size_t kind = 0; kind < fronts.size(); ++kind) {
      (faces_beyond(bit) ? fronts : backs)[kind][child_rank(mask, bit)] =
          (faces_beyond(other) ? fronts : backs)[kind][child_rank(mask, other)];
    }
  });
}

ChildNormals::ChildNormals(const ChildSums& sums, u32 count) {
  values.count = count;
  total = take_normals(sums.data(), values);
}

float ChildNormals::error_from(Float4 direction) const {
  const float length = length3(direction) * static_cast<float>(values.count);
  return normal_error(std::abs(dot3(total, direction)) / (length + 1e-30F));
}

float ChildNormals::error_from(const CellSurface& surface, u64 mask) const {
  if (surface_kind(surface.contour) == SURFACE_WHOLE)
    return error_from(contour_normal(surface.contour));
  float errors = 0;
  u32 rank = 0;
  for_each_bit(mask, [&](u32 bit) {
    const auto& [x, y, z] = values.groups[rank / 4];
    const Float4 own = (Float4{x[rank % 4], y[rank % 4], z[rank % 4], 128} - 128) / 127;
    const u64 contours = surface.contours(bit);
    const Float4 first = unit3(contour_normal(static_cast<u32>(contours)));
    float error = normal_error(std::abs(dot3(own, first)));
    if (const auto other = static_cast<u32>(contours >> 32); other < CONTOUR_FLAGS) {
      const Float4 second = unit3(contour_normal(other));
      error = std::min(error, normal_error(std::abs(dot3(own, second))));
      // The normal of a voxel on the crease itself is a mixture, which is not used.
      if (std::abs(dot3(first, second)) < CREASE_COSINE)
        error = std::min(error / kCreaseLeniency, 20.0F);
    }
    errors += error;
    ++rank;
  });
  return errors / static_cast<float>(values.count);
}

CellEncoder::CellEncoder(const Encoding& encoding, const CellSurface* surface, u32 count,
                         CellRun& cells)
    : encoding_(encoding), count_(count), cells_(cells), start_(cells.details.size()) {
  if (surface == nullptr) return;
  record_.contour = surface->contour;
  surface_bytes_ = surface->words().size();
  if (surface_bytes_ > 0)
    cells.details.insert(cells.details.end(), surface->words().begin(), surface->words().end());
}

void CellEncoder::add_constant(u32 channel, u32 value) {
  const bool has_default = channel == CHANNEL_COLOR || channel == CHANNEL_EMISSION;
  if (has_default && value == (channel == CHANNEL_COLOR ? encoding_.default_color : 0)) return;
  record_.channels |= static_cast<u16>(1U << channel);
  append_value(value, cells_.details);
  cells_.details.push_back(0);
}

void CellEncoder::add(u32 channel, const ChildValues& values, u32 mean, Tolerance tolerance) {
  std::vector<u8>& details = cells_.details;
  const size_t head = details.size();
  append_value(mean, details);
  details.push_back(0);
  const u8 mode = encode_channel(values, mean, tolerance, details);
  if (mode == 0) {
    details.resize(head);
    return add_constant(channel, mean);
  }
  details[head + 3] = mode;
  is_textured_ = is_textured_ || channel == CHANNEL_COLOR;
  record_.channels |= static_cast<u16>(1U << channel);
}

Float4 CellEncoder::add_light(u32 channel, const ChildSums& sums, bool is_exact) {
  ChildValues values;
  values.count = count_;
  const Float4 total = take_colors(sums.data(), values);
  const bool is_color = channel == CHANNEL_COLOR || channel == CHANNEL_BACK_COLOR;
  add(channel, values, Srgb::tables().from_linear(total / total[3]),
      is_color && !is_exact ? kColorTolerance : kLossless);
  return total;
}

void CellEncoder::add_normals(const ChildNormals& normals, Tolerance tolerance) {
  add(CHANNEL_NORMAL, normals.values, pack_normal(normals.total), tolerance);
}

void CellEncoder::add_exact(u32 channel, std::span<const u32> values) {
  ChildValues own{count_, {}};
  for (size_t rank = 0; rank < count_; ++rank) {
    for (size_t byte = 0; byte < 3; ++byte)
      own.groups[rank / 4][byte][rank % 4] = unpack_bytes(values[rank])[byte];
  }
  add(channel, own, values[0], kLossless);
}

void CellEncoder::add_backs(const ChildLight& light) {
  backs_start_ = cells_.details.size();
  if (!light.has_backs) return;
  const float least = light.is_exact ? 0 : kLeastBackDifference;
  if (differs(light.fronts[0], light.backs[0], count_, least))
    add_light(CHANNEL_BACK_COLOR, light.backs[0], light.is_exact);
  if (encoding_.has(CHANNEL_EMISSION) && differs(light.fronts[1], light.backs[1], count_, 0))
    add_light(CHANNEL_BACK_EMISSION, light.backs[1], true);
}

void CellEncoder::finish() {
  std::vector<u8>& details = cells_.details;
  const auto is_too_large = [&] { return details.size() - start_ > CellRecord::kMaxDetailBytes; };
  if (is_too_large() && backs_start_ > 0) {
    details.resize(backs_start_);
    record_.channels &= static_cast<u16>(~(1U << CHANNEL_BACK_COLOR | 1U << CHANNEL_BACK_EMISSION));
  }
  if (is_too_large()) {
    const auto start = details.begin() + static_cast<std::ptrdiff_t>(start_);
    details.erase(start, start + static_cast<std::ptrdiff_t>(surface_bytes_));
    record_.contour &= ~CONTOUR_FLAGS;
  }
  record_.detail_bytes = static_cast<u16>(details.size() - start_);
  cells_.records.push_back(record_);
}

}  // namespace octavo
