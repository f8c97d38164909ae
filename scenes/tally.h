#pragma once

#include <fmt/core.h>

#include <string>

#include "octree/reporter.h"

namespace octavo {

/// Counts one kind of flaw in an input, for a single warning about all of them.
struct Tally {
  u64 count = 0;
  std::string first;

  void add(std::string_view example, u64 amount = 1) {
    if (count == 0) first = example;
    count += amount;
  }
  void report(Reporter& reporter, std::string_view file, std::string_view what) const {
    if (count > 0) reporter.warn(fmt::format("{}: {}: {}, first {}", file, what, count, first));
  }
};

}  // namespace octavo
