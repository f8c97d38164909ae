// The kinds of value that settings have. Each reads JSON of its own type, or text as it would be
// typed on the command line, and throws an Error for anything else.
#pragma once

#include <functional>
#include <set>

#include "octree/base/range.h"
#include "octree/base/text/json.h"
#include "octree/format/grid.h"

namespace octavo {

template <typename Value>
struct Kind {
  std::string form;  // for help, such as "X,Y,Z"
  std::function<Value(const Json&)> read;
  /// A number, a boolean, text or a list of numbers, which reads back as the same value.
  std::function<Json(const Value&)> write;
};

/// For messages: shortened, and with text in quotes.
std::string shown(const Json& value);
std::string text_in(const Json& value);
std::vector<double> numbers_in(const Json& value, size_t count, char separator = ',');
/// In lower case, from a list or from text with commas.
std::vector<std::string> words_in(const Json& value);
u32 whole_in_range(double value, Range range);

Kind<double> number(std::string form, Range range);
Kind<double> positive_number(std::string form);
Kind<u32> whole_number(Range range);
/// On the command line it has no value, and so no form.
Kind<bool> flag();
Kind<glm::dvec3> vector3();
/// Linear light, from "white", "black", "#RRGGBB" or R, G and B in sRGB from 0 to 255.
Kind<glm::dvec3> color();
Kind<u64> byte_count(u64 least);
Kind<Path> path(std::string form);

/// A name for each value, of which the first is the one that is written.
template <typename Value>
using Names = std::vector<std::pair<std::string, Value>>;

/// The index of the words, which are joined by commas. `form` is for the message.
size_t find_choice(const Json& value, const std::string& form);

template <typename Value>
Kind<Value> choice(const Names<Value>& names) {
  std::string form;
  for (const auto& entry : names) form.append(form.empty() ? "" : "|").append(entry.first);
  return {form, [names, form](const Json& value) { return names[find_choice(value, form)].second; },
          [names](const Value& value) -> Json {
            for (const auto& [name, own] : names) {
              if (own == value) return name;
            }
            return nullptr;
          }};
}

template <typename Value>
Kind<std::set<Value>> several(const Names<Value>& names) {
  const Kind<Value> one = choice(names);
  std::string form = one.form;
  std::replace(form.begin(), form.end(), '|', ',');
  return {form,
          [one](const Json& value) {
            std::set<Value> values;
            for (const std::string& word : words_in(value)) values.insert(one.read(word));
            return values;
          },
          [one](const std::set<Value>& values) -> Json {
            std::string text;
            for (const Value& value : values)
              text.append(text.empty() ? "" : ",").append(text_in(one.write(value)));
            return text;
          }};
}

Kind<u32> axis();

}  // namespace octavo
