#pragma once

#include <string_view>

#include "kernels/shared/types.h"

namespace octavo {

/// Hears about long work. This base ignores everything. Calls come from any thread, one at a time.
class Reporter {
 public:
  virtual ~Reporter() = default;

  /// A choice that was made for the user.
  virtual void note(std::string_view /*message*/) {}
  virtual void warn(std::string_view /*message*/) {}
  /// `total` may be an estimate. `unit` is a plural noun.
  virtual void begin_phase(std::string_view /*name*/, u64 /*total*/, std::string_view /*unit*/) {}
  virtual void advance(u64 /*amount*/) {}
};

}  // namespace octavo
