// What the loops that launch kernels in rounds have in common.
#pragma once

#include <algorithm>
#include <exception>
#include <stop_token>

#include "kernels/shared/types.h"
#include "octree/base/error.h"

namespace octavo {

struct LoopStats {
  void add_launch(double seconds) {
    ++launches;
    kernel_seconds += seconds;
    longest_launch_seconds = std::max(longest_launch_seconds, seconds);
  }

  u64 launches = 0;
  double kernel_seconds = 0;
  double longest_launch_seconds = 0;
};

/// A reason to stop that is the caller's: a request, or an exception from its own code. A loop ends
/// its round first, which keeps the pool sound.
class Interruption {
 public:
  explicit Interruption(std::stop_token stop = {}) : stop_(std::move(stop)) {}

  /// Calls the caller's code, unless there is a reason already.
  template <typename Call>
  void guard(const Call& call) {
    try {
      if (!cause_) call();
    } catch (...) {
      cause_ = std::current_exception();
    }
  }

  bool has_come() {
    if (!cause_ && stop_.stop_requested()) cause_ = std::make_exception_ptr(Cancellation());
    return has_cause();
  }
  [[nodiscard]] bool has_cause() const { return cause_ != nullptr; }
  void throw_cause() const {
    if (cause_) std::rethrow_exception(cause_);
  }

 private:
  std::stop_token stop_;
  std::exception_ptr cause_;
};

}  // namespace octavo
