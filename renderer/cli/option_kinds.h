// Ways to read an option's value. Each throws an Error for text that it does not take.
#pragma once

#include <CLI/App.hpp>

#include "octree/base/error.h"
#include "octree/base/io/file.h"
#include "octree/base/range.h"
#include "octree/base/text/words.h"
#include "octree/format/grid.h"

namespace octavo {

using Setter = std::function<void(const std::string&)>;

/// An Error from `set` is wrong usage of the option.
CLI::Option* add_option(CLI::App& command, const std::string& name, const std::string& form,
                        const std::string& description, const Setter& set);
void add_size_option(CLI::App& command, const std::string& name, std::optional<u64>& bytes,
                     u64 least, const std::string& description);

std::vector<double> parse_numbers(std::string text, size_t count, char separator = ',');
u32 whole_in_range(double value, Range range);
double parse_positive(const std::string& text);
/// Linear light, from "white", "black", "#RRGGBB" or "R,G,B" in sRGB from 0 to 255.
glm::dvec3 parse_color(const std::string& text);
/// The parts between commas, in lower case.
std::vector<std::string> parse_list(const std::string& text);

Setter point(std::optional<glm::dvec3>& target);

template <typename Target>
Setter whole_number(Target& target, Range range) {
  return [&target, range](const std::string& text) {
    target = whole_in_range(parse_numbers(text, 1)[0], range);
  };
}

template <typename Target>
Setter number(Target& target, Range range) {
  return [&target, range](const std::string& text) {
    const double value = parse_numbers(text, 1)[0];
    range.expect(value);
    target = value;
  };
}

template <typename Target>
Setter positive_number(Target& target) {
  return [&target](const std::string& text) { target = parse_positive(text); };
}

template <typename Value>
struct Choices : std::vector<std::pair<std::string, Value>> {
  using std::vector<std::pair<std::string, Value>>::vector;

  [[nodiscard]] std::string form(char separator = '|') const {
    std::string text;
    for (const auto& choice : *this) text += separator + choice.first;
    return text.substr(1);
  }
  [[nodiscard]] Value find(const std::string& text) const {
    for (const auto& [name, value] : *this) {
      if (name == lower_case(text)) return value;
    }
    throw Error("{} is not one of {}", quoted_text(text), form());
  }
};

template <typename Value, typename Target>
CLI::Option* add_choice(CLI::App& command, const std::string& name, const std::string& description,
                        Target& target, const Choices<Value>& choices) {
  return add_option(command, name, choices.form(), description,
                    [&target, choices](const std::string& text) { target = choices.find(text); });
}

}  // namespace octavo
