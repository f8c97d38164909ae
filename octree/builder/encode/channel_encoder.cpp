#include "octree/builder/encode/channel_encoder.h"

#include <cstring>
#include <optional>

#include "octree/format/grid.h"

namespace octavo {
namespace {

constexpr u32 kMaxStepBits = 4;
// What rounding the decoded bytes adds to a child's squared error, on average.
constexpr float kRoundingError = 0.25F;
constexpr float kShadesShare = 0.5F;
// For each number of bits. Reaches are in standard deviations.
constexpr std::array<float, kMaxStepBits> kLeastErrorShares = {0.25F, 0.06F, 0.012F, 0};
constexpr std::array<float, kMaxStepBits> kBestReaches = {0.83F, 1.6F, 2.6F, 0};

using Indices = std::array<Int4, 16>;

// Indices past the last child must be 0.
void append_indices(const Indices& indices, u32 count, u32 bits, std::vector<u8>& details) {
  std::array<u8, 64> packed;
  const auto join = [&](u32 group) {
    const Int4 four = indices[group];
    return static_cast<u64>(four[0] | four[1] << bits | four[2] << (2 * bits) |
                            four[3] << (3 * bits));
  };
  for (u32 first = 0; first < count; first += 8) {
    const u64 eight = join(first / 4) | (first + 4 < count ? join(first / 4 + 1) << (4 * bits) : 0);
    std::memcpy(&packed[size_t{first} / 8 * bits], &eight, sizeof eight);
  }
  details.insert(details.end(), packed.begin(), packed.begin() + (count * bits + 7) / 8);
}

// A cell's values around their mean, and their principal axis.
class LineFit {
 public:
  LineFit(const ChildValues& values, u32 mean) : values_(values), mean_(unpack_bytes(mean)) {
    std::array<Float4, 6> products{};
    for (u32 group = 0; group < values.group_count(); ++group) {
      const Float4 live = values.live_lanes(group);
      auto& [x, y, z] = offsets_[group];
      x = (values.groups[group][0] - mean_[0]) * live;
      y = (values.groups[group][1] - mean_[1]) * live;
      z = (values.groups[group][2] - mean_[2]) * live;
      products[0] += x * x;
      products[1] += y * y;
      products[2] += z * z;
      products[3] += x * y;
      products[4] += x * z;
      products[5] += y * z;
    }
    const float xy = sum_lanes(products[3]);
    const float xz = sum_lanes(products[4]);
    const float yz = sum_lanes(products[5]);
    covariance_ = {Float4{sum_lanes(products[0]), xy, xz, 0},
                   Float4{xy, sum_lanes(products[1]), yz, 0},
                   Float4{xz, yz, sum_lanes(products[2]), 0}};
  }

  [[nodiscard]] float constant_error() const { return spreads().x + spreads().y + spreads().z; }

  std::optional<u8> encode(const Tolerance& tolerance, std::vector<u8>& details) const {
    const float budget = (tolerance.at_most - kRoundingError) * static_cast<float>(values_.count);
    const Float4 axis =
        unit3(times_covariance(covariance_[static_cast<size_t>(largest_axis(spreads()))]));
    // Shades save two bytes, which is worth about one bit for each child.
    if (tolerance.tries_shades &&
        error_off(unit3(mean_)) < kShadesShare * (budget - error_off(axis)) + error_off(axis)) {
      if (const auto mode = encode_along(unit3(mean_), true, budget, details)) return mode;
    }
    return encode_along(axis, false, budget, details);
  }

 private:
  [[nodiscard]] float error_off(Float4 axis) const {
    return constant_error() - dot3(axis, times_covariance(axis));
  }

  std::optional<u8> encode_along(Float4 axis, bool is_shades, float error_budget,
                                 std::vector<u8>& details) const {
    const auto count = static_cast<float>(values_.count);
    const float off_axis_error = error_off(axis);
    if (!(off_axis_error <= error_budget)) return std::nullopt;

    Float4 lows{};
    Float4 highs{};
    for (u32 group = 0; group < values_.group_count(); ++group) {
      const Float4 distance = along(axis, group);
      lows = distance < lows ? distance : lows;
      highs = distance > highs ? distance : highs;
    }
    const float lowest = std::min({lows[0], lows[1], lows[2], lows[3]});
    const float highest = std::max({highs[0], highs[1], highs[2], highs[3]});
    const float along_error = constant_error() - off_axis_error;
    if (!(highest > lowest && along_error > 0)) return std::nullopt;
    for (u32 bits = 1; bits <= kMaxStepBits; ++bits) {
      // Even clustered values keep about this share of their error.
      if (off_axis_error + along_error * kLeastErrorShares[bits - 1] > error_budget &&
          bits < kMaxStepBits)
        continue;
      // Few steps serve best if they stop short of the extremes.
      const float reach = kBestReaches[bits - 1] * std::sqrt(along_error / count);
      const float low = bits < kMaxStepBits ? std::max(lowest, -reach) : lowest;
      const Line line = line_of(
          axis, low, (bits < kMaxStepBits ? std::min(highest, reach) : highest) - low, is_shades);
      Indices steps;
      if (dot3(line.whole, line.whole) == 0 ||
          quantise(line.whole, line.centre, bits, steps) > error_budget)
        continue;
      is_shades ? details.push_back(static_cast<u8>(line.table))
                : append_value(line.table, details);
      append_indices(steps, values_.count, bits, details);
      return is_shades ? MODE_SHADES | (bits - 1) << 4 | line.centre / 2
                       : MODE_LINE | (bits - 1) << 5 | line.centre;
    }
    return std::nullopt;
  }

  struct Line {
    Float4 whole;  // from the first step to the last, as it is decoded
    u32 centre;
    u32 table;
  };
  [[nodiscard]] Line line_of(Float4 axis, float low, float range, bool is_shades) const {
    const float centre = -low / range * LINE_CENTRE_STEPS;
    if (is_shades) {
      const u32 shade = round_positive(std::min(range * 128 / length3(mean_), 255.0F));
      const Int4 half = (__builtin_convertvector(mean_, Int4) * static_cast<int>(shade) + 128) >> 8;
      return {2 * __builtin_convertvector(half, Float4), 2 * round_positive(centre / 2), shade};
    }
    const Float4 most = Float4{} + 127;
    const Int4 half =
        __builtin_convertvector(max4(min4(axis * (range / 2), most), -most) + 1024.5F, Int4) - 1024;
    return {2 * __builtin_convertvector(half, Float4), round_positive(centre),
            pack_bytes(half & 255)};
  }

  [[nodiscard]] glm::vec3 spreads() const {
    return {covariance_[0][0], covariance_[1][1], covariance_[2][2]};
  }
  [[nodiscard]] Float4 times_covariance(Float4 v) const {
    return covariance_[0] * v[0] + covariance_[1] * v[1] + covariance_[2] * v[2];
  }
  [[nodiscard]] Float4 along(Float4 axis, u32 group) const {
    const auto& [x, y, z] = offsets_[group];
    return x * axis[0] + y * axis[1] + z * axis[2];
  }

  // Returns the squared error of the nearest steps.
  float quantise(Float4 line, u32 centre, u32 bits, Indices& steps) const {
    const auto last = static_cast<int>((1U << bits) - 1);
    const Float4 step = line / static_cast<float>(last);
    const float step_squared = dot3(step, step);
    const Float4 per_step = step / step_squared;
    const float mean_at = static_cast<float>(centre) * static_cast<float>(last) / LINE_CENTRE_STEPS;
    Float4 gain{};
    for (u32 group = 0; group < values_.group_count(); ++group) {
      const Float4 live = values_.live_lanes(group);
      const Float4 exact = along(per_step, group);
      Int4 nearest = __builtin_convertvector((exact + (mean_at + 0.5F)) * live, Int4);
      nearest = nearest < 0 ? 0 : nearest;
      steps[group] = nearest > last ? last : nearest;
      const Float4 coded = (__builtin_convertvector(steps[group], Float4) - mean_at) * live;
      gain += coded * (2 * exact - coded);
    }
    return constant_error() - sum_lanes(gain) * step_squared;
  }

  const ChildValues& values_;
  Float4 mean_;
  std::array<std::array<Float4, 3>, 16> offsets_;
  std::array<Float4, 3> covariance_;
};

// Each child takes the first entry that is within reach, or becomes one. Returns nothing if the sum
// of their errors is past the budget.
std::optional<u8> encode_palette(const ChildValues& values, float squared_reach, float error_budget,
                                 std::vector<u8>& details) {
  std::array<Float4, 64> entries;
  int entry_count = 0;
  Indices indices{};
  for (u32 child = 0; child < values.count; ++child) {
    const auto& [x, y, z] = values.groups[child / 4];
    const u32 lane = child % 4;
    const Float4 value{x[lane], y[lane], z[lane], 0};
    int entry = 0;
    for (; entry < entry_count; ++entry) {
      const Float4 difference = entries[static_cast<size_t>(entry)] - value;
      if (dot3(difference, difference) > squared_reach) continue;
      error_budget -= dot3(difference, difference);
      break;
    }
    if (entry == entry_count) {
      const Int4 rounded = __builtin_convertvector(value + 0.5F, Int4);
      entries[static_cast<size_t>(entry_count++)] = __builtin_convertvector(rounded, Float4);
    }
    indices[child / 4][lane] = entry;
  }
  const auto mode = static_cast<u8>(entry_count - 1);
  if (error_budget < 0) return std::nullopt;
  if (mode == 0) return 0;
  for (size_t entry = 0; entry <= mode; ++entry) {
    append_value(pack_bytes(__builtin_convertvector(entries[entry], Int4)), details);
  }
  append_indices(indices, values.count, mode_index_bits(mode), details);
  return mode;
}

}  // namespace

u8 encode_channel(const ChildValues& values, u32 mean, Tolerance tolerance,
                  std::vector<u8>& details) {
  const auto count = static_cast<float>(values.count);
  const LineFit fit(values, mean);
  if (fit.constant_error() <= tolerance.as_constant * count) return 0;
  if (const auto mode = fit.encode(tolerance, details)) return *mode;
  // Most children are well within a palette's reach.
  for (const float reach : {6.0F, 3.0F}) {
    if (tolerance.at_most == 0) break;
    if (const auto mode = encode_palette(values, reach * tolerance.at_most,
                                         (tolerance.at_most - kRoundingError) * count, details))
      return *mode;
  }
  return encode_palette(values, tolerance.at_most, std::numeric_limits<float>::infinity(), details)
      .value();
}

}  // namespace octavo
