#pragma once

#include <CLI/App.hpp>
#include <optional>

namespace octavo {

/// The long name, without dashes, of the command's option that `word` most likely stands for.
std::optional<std::string> nearest_option(const CLI::App& command, std::string_view word);

/// After a failed parse: a message about an option or a command that does not exist, if there was
/// one.
std::optional<std::string> describe_unknown_word(const CLI::App& app);

}  // namespace octavo
