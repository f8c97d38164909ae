#include "scenes/importers/point_text/delimiting.h"

#include <fast_float/fast_float.h>

#include <algorithm>

#include "octree/base/text/words.h"

namespace octavo {

void Delimiting::split(std::string_view line, std::vector<std::string_view>& fields) const {
  fields.clear();
  if (separator == ' ') {
    for (std::string_view word; !(word = take_word(line)).empty();) fields.push_back(word);
    return;
  }
  for (size_t start = 0; start <= line.size();) {
    const size_t closed = line.substr(start).starts_with('"') ? line.find('"', start + 1) : start;
    const size_t end = std::min(line.find(separator, std::min(closed, line.size())), line.size());
    std::string_view field = trimmed(line.substr(start, end - start));
    if (field.size() >= 2 && field.front() == '"' && field.back() == '"')
      field = trimmed(field.substr(1, field.size() - 2));
    fields.push_back(field);
    start = end + 1;
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
}

std::optional<double> Delimiting::number(std::string_view field) {
  if (field.starts_with('+')) field.remove_prefix(1);
  double value = 0;
  const auto [end, failure] = fast_float::from_chars_advanced(
      field.data(), field.data() + field.size(), value,
      fast_float::parse_options(fast_float::chars_format::general,
                                field.find(',') != std::string_view::npos ? ',' : '.'));
  if (failure != std::errc()) return std::nullopt;
  const auto length = static_cast<size_t>(end - field.data());
  if (length == field.size()) return value;
  return is_in_nan(field, length) ? std::optional(std::numeric_limits<double>::quiet_NaN())
                                  : std::nullopt;
}

// A comma is a decimal one wherever something else parts the numbers, or quotes hold them.
std::optional<Delimiting> Delimiting::of_row(std::string_view line) {
  std::vector<std::string_view> fields;
  for (const char separator : {';', '\t', ' ', ',', '|'}) {
    const Delimiting way{separator};
    way.split(line, fields);
    // Runs of tabs align columns, and are no empty fields.
    const bool has_gaps = separator == '\t' && std::count(fields.begin(), fields.end(), "") > 0;
    const bool has_trailing_commas =
        separator != ',' && !fields.empty() && fields[0].ends_with(',');
    const auto numbers =
        std::search_n(fields.begin(), fields.end(), 3, true,
                      [](std::string_view field, bool) { return number(field).has_value(); });
    if (!has_gaps && !has_trailing_commas && numbers != fields.end()) return way;
  }
  return std::nullopt;
}

}  // namespace octavo
