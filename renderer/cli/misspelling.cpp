#include "renderer/cli/misspelling.h"

#include <fmt/core.h>

#include "octree/base/text/nearest_word.h"
#include "octree/base/text/words.h"

namespace octavo {
namespace {

std::optional<std::string> nearest_option(const CLI::App& command, std::string_view word) {
  std::vector<std::string> names;
  for (const CLI::Option* option : command.get_options())
    names.insert(names.end(), option->get_lnames().begin(), option->get_lnames().end());
  return nearest_word(word.substr(std::min(word.find_first_not_of('-'), word.size())), names);
}

}  // namespace

std::optional<std::string> describe_unknown_word(const CLI::App& app) {
  const CLI::App& command = app.get_subcommands().empty() ? app : *app.get_subcommands()[0];
  const std::vector<std::string> words = command.remaining();
  if (words.empty() || words[0] == "--") return std::nullopt;
  const std::string word = words[0].substr(0, words[0].find('='));
  if (word.starts_with('-')) {
    const auto name = nearest_option(command, word);
    return fmt::format("{} has no option {}{}", command.get_name(), quoted_text(word),
                       name ? fmt::format("; did you mean --{}?", *name) : "");
  }
  if (&command != &app) return std::nullopt;
  std::vector<std::string> names;
  for (const CLI::App* known : app.get_subcommands({})) names.push_back(known->get_name());
  const auto name = nearest_word(word, names);
  return fmt::format("there is no command {}{}", quoted_text(word),
                     name ? fmt::format("; did you mean {}?", *name) : "");
}

}  // namespace octavo
