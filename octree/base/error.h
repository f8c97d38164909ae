#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace octavo {

/// Bad input or a failing environment. The message names the cause and is fit to show to a user.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace octavo
