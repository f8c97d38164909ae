#pragma once

#include <chrono>
#include <string>

#include "kernels/shared/types.h"

namespace octavo {

constexpr u64 kKiB = 1024;
constexpr u64 kMiB = 1024 * kKiB;
constexpr u64 kGiB = 1024 * kMiB;

constexpr u64 divide_up(u64 value, u64 divisor) { return (value + divisor - 1) / divisor; }

/// "1.5 GiB", for messages.
std::string format_bytes(u64 bytes);

/// "1536M": a size that the command line takes, rounded up.
std::string format_size_option(u64 bytes);

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace octavo
