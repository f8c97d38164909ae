#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace octavo {

// Each message names the cause, and is fit to show to a user.

/// Bad input.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// Settings that cannot go together, or one that is missing.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// A failing disk, device or driver. It is no Error, so that nothing blames the input for it.
class SystemFailure : public std::runtime_error {
 public:
  template <typename... Args>
  explicit SystemFailure(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// The caller asked for the work to stop.
class Cancellation : public std::runtime_error {
 public:
  Cancellation() : std::runtime_error("the work was cancelled") {}
};

}  // namespace octavo
