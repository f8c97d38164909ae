#pragma once

#include <functional>
#include <memory>

namespace octavo {

/// Threads of their own, for tasks that arrive over time or that wait for a disk.
class Workers {
 public:
  Workers(size_t count, size_t most_waiting_tasks);
  /// Runs the tasks that are left.
  ~Workers();

  /// From any thread. Waits while the queue is full, and throws what an earlier task threw.
  void submit(std::function<void()> task);
  /// Runs the tasks that are left, and throws likewise. No more may be submitted.
  void finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace octavo
