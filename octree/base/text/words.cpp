#include "octree/base/text/words.h"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <cmath>

#include "octree/base/error.h"

namespace octavo {

std::optional<double> take_number(std::string_view& text, bool may_be_any) {
  skip_blanks(text);
  if (text.empty() || text.front() == '#') return std::nullopt;
  const char* end = text.data() + text.size();
  double value = 0;
  const auto [after, failure] =
      fast_float::from_chars(text.data() + (text.front() == '+' ? 1 : 0), end, value);
  const auto length = static_cast<size_t>(after - text.data());
  // A number past a double's range is read as 0 or infinity, which newer versions also report.
  const bool is_whole_word =
      failure != std::errc::invalid_argument && (after == end || is_blank(*after) || *after == '#');
  const bool is_nan = is_whole_word && after != end && *after == '#' && is_in_nan(text, length);
  if (is_whole_word && !is_nan && (may_be_any || std::isfinite(value))) {
    text.remove_prefix(length);
    return value;
  }
  const std::string_view word = take_word(text);
  if (is_nan && may_be_any) return std::numeric_limits<double>::quiet_NaN();
  if (is_whole_word) throw Error("{} is not a finite number", quoted_text(word));
  throw Error("{} is not a number{}", quoted_text(word),
              word.find(',') != std::string_view::npos
                  ? ": write decimals with a point, and put spaces between numbers"
                  : "");
}

u64 take_count(std::string_view& text, std::string_view owner) {
  const double value = take_number(text).value_or(-1);
  if (value < 0 || value > 0x1p62 || value != std::floor(value))
    throw Error("{} needs a count", owner);
  return static_cast<u64>(value);
}

std::string quoted_text(std::string_view text) {
  constexpr size_t kMaxShownBytes = 200;
  return fmt::format("{:?}{}", text.substr(0, kMaxShownBytes),
                     text.size() > kMaxShownBytes ? "..." : "");
}

}  // namespace octavo
