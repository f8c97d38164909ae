#pragma once

#include <optional>
#include <string>
#include <vector>

namespace octavo {

/// The one of `names` that `word` is most likely a misspelling of, if any is near enough.
std::optional<std::string> nearest_word(std::string_view word,
                                        const std::vector<std::string>& names);

}  // namespace octavo
