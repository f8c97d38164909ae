#include "renderer/cli/option_kinds.h"

#include <regex>

#include "octree/base/color.h"
#include "octree/base/units.h"

namespace octavo {

CLI::Option* add_option(CLI::App& command, const std::string& name, const std::string& form,
                        const std::string& description, const Setter& set) {
  const auto checked = [name, set](const std::string& text) {
    try {
      set(text);
    } catch (const Error& cause) {
      throw CLI::ValidationError(name, cause.what());
    }
  };
  return command.add_option_function<std::string>(name, checked, description)->type_name(form);
}

std::vector<double> parse_numbers(std::string text, size_t count, char separator) {
  const std::string shown = quoted_text(text);
  std::replace(text.begin(), text.end(), separator, ' ');
  std::vector<double> numbers;
  try {
    for (std::string_view rest = text; const auto number = take_number(rest);)
      numbers.push_back(*number);
  } catch (const Error&) {
    if (count == 1) throw;
    numbers.clear();
  }
  if (numbers.size() == count) return numbers;
  if (count == 1) throw Error("{} is not a number", shown);
  throw Error("{} is not {} numbers with '{}' between them", shown, count, separator);
}

u32 whole_in_range(double value, Range range) {
  if (value != std::floor(value)) throw Error("{} is not a whole number", value);
  range.expect(value);
  return static_cast<u32>(value);
}

double parse_positive(const std::string& text) {
  const double value = parse_numbers(text, 1)[0];
  if (value <= 0) throw Error("{} is not above 0", value);
  return value;
}

Setter point(std::optional<glm::dvec3>& target) {
  return [&target](const std::string& text) {
    const auto numbers = parse_numbers(text, 3);
    target = {numbers[0], numbers[1], numbers[2]};
  };
}

glm::dvec3 parse_color(const std::string& text) {
  const std::string lower = lower_case(text);
  u32 color = lower == "white" ? 0xFFFFFF : 0;
  if (lower.size() == 7 && lower[0] == '#' &&
      lower.find_first_not_of("0123456789abcdef", 1) == std::string::npos) {
    color = __builtin_bswap32(static_cast<u32>(std::stoul(lower.substr(1), nullptr, 16))) >> 8;
  } else if (lower.find(',') != std::string::npos) {
    for (const double part : parse_numbers(text, 3))
      color = color >> 8 | whole_in_range(part, {0, 255}) << 16;
  } else if (lower != "white" && lower != "black") {
    throw Error("{} is not a colour such as white, black, #4080FF or 64,128,255",
                quoted_text(text));
  }
  const Float4 light = Srgb::tables().to_linear(color);
  return {light[0], light[1], light[2]};
}

std::vector<std::string> parse_list(const std::string& text) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, ',');)
    parts.push_back(lower_case(trimmed(part)));
  return parts;
}

void add_size_option(CLI::App& command, const std::string& name, std::optional<u64>& bytes,
                     u64 least, const std::string& description) {
  add_option(command, name, "SIZE", description, [&bytes, least](const std::string& text) {
    static const std::regex kSize(R"((\d{1,18}(?:\.\d+)?) ?(?:([kmgt])(?:i?b)?)?)",
                                  std::regex::icase);
    std::smatch parts;
    if (!std::regex_match(text, parts, kSize))
      throw Error("{} is not a size such as 512K, 256M or 2G", quoted_text(text));
    const size_t power =
        parts[2].matched ? std::string_view("kmgt").find(lower_case(parts.str(2))) + 1 : 0;
    const double value = std::ldexp(parse_numbers(parts[1], 1)[0], 10 * static_cast<int>(power));
    if (value < static_cast<double>(least))
      throw Error("{} is less than the least, {}", text, format_bytes(least));
    bytes = static_cast<u64>(std::min(value, 0x1p60));
  });
}

}  // namespace octavo
