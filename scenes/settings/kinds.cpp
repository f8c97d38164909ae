#include "scenes/settings/kinds.h"

#include <fmt/format.h>

#include <regex>
#include <sstream>

#include "octree/base/color.h"
#include "octree/base/text/words.h"
#include "octree/base/units.h"

namespace octavo {
namespace {

// Appends nothing for what is no number, and throws for text that holds something else.
void append_numbers(const Json& value, char separator, std::vector<double>& numbers) {
  if (value.is_number()) {
    numbers.push_back(value);
    if (!std::isfinite(numbers.back())) throw Error("{} is not a finite number", numbers.back());
  } else if (value.is_string()) {
    std::string text = value;
    std::replace_if(
        text.begin(), text.end(),
        [&](char letter) { return std::tolower(static_cast<u8>(letter)) == separator; }, ' ');
    for (std::string_view rest = text; const auto number = take_number(rest);)
      numbers.push_back(*number);
  } else {
    throw Error("{} is not a number", shown(value));
  }
}

u32 packed_color(const Json& value) {
  const std::string text = value.is_string() ? lower_case(text_in(value)) : "";
  if (text == "white") return 0xFFFFFF;
  if (text == "black") return 0;
  if (text.size() == 7 && text[0] == '#' &&
      text.find_first_not_of("0123456789abcdef", 1) == std::string::npos)
    return __builtin_bswap32(static_cast<u32>(std::stoul(text.substr(1), nullptr, 16))) >> 8;
  if (!value.is_array() && text.find(',') == std::string::npos)
    throw Error("{} is not a colour such as white, black, #4080FF or 64,128,255", shown(value));
  u32 packed = 0;
  for (const double part : numbers_in(value, 3))
    packed = packed >> 8 | whole_in_range(part, {0, 255}) << 16;
  return packed;
}

double bytes_in(const Json& value) {
  if (value.is_number()) return numbers_in(value, 1)[0];
  static const std::regex kSize(R"((\d{1,18}(?:\.\d+)?) ?(?:([kmgt])(?:i?b)?)?)",
                                std::regex::icase);
  constexpr size_t kLongest = 40;
  const std::string text = value.is_string() ? text_in(value) : "";
  std::smatch parts;
  if (text.size() > kLongest || !std::regex_match(text, parts, kSize))
    throw Error("{} is not a size such as 512K, 256M or 2G", shown(value));
  const size_t power =
      parts[2].matched ? std::string_view("kmgt").find(lower_case(parts.str(2))) + 1 : 0;
  return std::ldexp(numbers_in(parts.str(1), 1)[0], 10 * static_cast<int>(power));
}

}  // namespace

std::string shown(const Json& value) {
  constexpr size_t kLongest = 60;
  if (value.is_string()) return quoted_text(value.get<std::string>());
  const std::string text = value.dump(-1, ' ', true, Json::error_handler_t::replace);
  return text.size() > kLongest ? text.substr(0, kLongest) + "..." : text;
}

std::string text_in(const Json& value) {
  if (!value.is_string()) throw Error("{} is not text", shown(value));
  return value;
}

std::vector<double> numbers_in(const Json& value, size_t count, char separator) {
  std::vector<double> numbers;
  try {
    if (!value.is_array()) append_numbers(value, separator, numbers);
    for (size_t at = 0; value.is_array() && at < value.size(); ++at)
      append_numbers(value[at], separator, numbers);
  } catch (const Error&) {
    if (count == 1) throw;
    numbers.clear();
  }
  if (numbers.size() == count) return numbers;
  if (count == 1) throw Error("{} is not a number", shown(value));
  if (!value.is_string()) throw Error("{} is not {} finite numbers", shown(value), count);
  throw Error("{} is not {} numbers with '{}' between them", shown(value), count, separator);
}

std::vector<std::string> words_in(const Json& value) {
  std::vector<std::string> words;
  for (const Json& item : value.is_array() ? value : Json::array({value})) {
    std::istringstream stream(text_in(item));
    for (std::string word; std::getline(stream, word, ',');)
      words.push_back(lower_case(trimmed(word)));
  }
  return words;
}

u32 whole_in_range(double value, Range range) {
  if (value != std::floor(value)) throw Error("{} is not a whole number", value);
  range.expect(value);
  return static_cast<u32>(value);
}

size_t find_choice(const Json& value, const std::string& form) {
  const std::string wanted = fmt::to_string(fmt::join(words_in(value), ","));
  std::istringstream names(form);
  size_t index = 0;
  for (std::string name; std::getline(names, name, '|'); ++index) {
    if (name == wanted) return index;
  }
  throw Error("{} is not one of {}", shown(value), form);
}

Kind<double> number(std::string form, Range range) {
  return {std::move(form),
          [range](const Json& value) {
            const double found = numbers_in(value, 1)[0];
            range.expect(found);
            return found;
          },
          [](double value) { return value; }};
}

Kind<double> positive_number(std::string form) {
  return {std::move(form),
          [](const Json& value) {
            const double found = numbers_in(value, 1)[0];
            if (found <= 0) throw Error("{} is not above 0", found);
            return found;
          },
          [](double value) { return value; }};
}

Kind<u32> whole_number(Range range) {
  return {"N",
          [range](const Json& value) { return whole_in_range(numbers_in(value, 1)[0], range); },
          [](u32 value) { return value; }};
}

Kind<bool> flag() {
  return {"",
          [](const Json& value) {
            if (value.is_number()) return whole_in_range(value.get<double>(), {0, 1}) == 1;
            return value.is_boolean() ? value.get<bool>() : find_choice(value, "false|true") == 1;
          },
          [](bool is_set) { return is_set; }};
}

Kind<glm::dvec3> vector3() {
  return {"X,Y,Z",
          [](const Json& value) {
            const std::vector<double> parts = numbers_in(value, 3);
            return glm::dvec3(parts[0], parts[1], parts[2]);
          },
          [](const glm::dvec3& value) {
            return Json{value.x, value.y, value.z};
          }};
}

Kind<glm::dvec3> color() {
  return {"COLOR",
          [](const Json& value) {
            const Float4 light = Srgb::tables().to_linear(packed_color(value));
            return glm::dvec3(light[0], light[1], light[2]);
          },
          [](const glm::vec3& light) {
            const u32 packed = Srgb::tables().from_linear(Float4{light.x, light.y, light.z, 0});
            return fmt::format("#{:06X}", __builtin_bswap32(packed) >> 8);
          }};
}

Kind<u64> byte_count(u64 least) {
  return {"SIZE",
          [least](const Json& value) {
            const double bytes = bytes_in(value);
            if (bytes < static_cast<double>(least)) {
              throw Error("{} is less than the least, {}",
                          value.is_string() ? text_in(value) : shown(value), format_bytes(least));
            }
            return static_cast<u64>(std::min(bytes, 0x1p60));
          },
          [](u64 value) { return value; }};
}

Kind<Path> path(std::string form) {
  return {std::move(form), [](const Json& value) { return Path(text_in(value)); },
          [](const Path& value) { return value.string(); }};
}

Kind<u32> axis() { return choice<u32>({{"x", 0}, {"y", 1}, {"z", 2}}); }

}  // namespace octavo
