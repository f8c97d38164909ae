#pragma once

#include <CLI/App.hpp>
#include <optional>

namespace octavo {

/// After a failed parse: a message about an option or a command that does not exist, if there was
/// one.
std::optional<std::string> describe_unknown_word(const CLI::App& app);

}  // namespace octavo
