#pragma once

#include <fmt/format.h>

#include <set>
#include <string>

#include "octree/base/reporter.h"
#include "octree/base/text/words.h"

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

/// Collects what would change a model's look and is not read, for a single warning.
class UnreadFeatures {
 public:
  void add(std::string name) { names_.insert(std::move(name)); }
  void report(Reporter& reporter, std::string_view file) const {
    if (!names_.empty())
      reporter.warn(fmt::format("{}: drawn without its {}", file, fmt::join(names_, ", ")));
  }

 private:
  std::set<std::string> names_;
};

/// The lines that one block of a text skipped, before the block knows where in the file it is.
class SkippedLines {
 public:
  void add(std::string_view line, u32 index_in_block) {
    if (count_++ > 0) return;
    first_ = quoted_text(trimmed(line));
    first_index_ = index_in_block;
  }
  void add_to(Tally& all, u64 first_line) const {
    if (count_ > 0)
      all.add(fmt::format("at line {}: {}", first_line + first_index_, first_), count_);
  }

 private:
  u64 count_ = 0;
  u32 first_index_ = 0;
  std::string first_;
};

}  // namespace octavo
