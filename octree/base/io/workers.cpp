#include "octree/base/io/workers.h"

#include <oneapi/tbb/concurrent_queue.h>

#include <mutex>
#include <thread>
#include <vector>

namespace octavo {

struct Workers::State {
  ~State() { stop(); }
  // An empty task ends a thread.
  void stop() {
    for (size_t count = threads.size(); count > 0; --count) tasks.push({});
    threads.clear();
  }
  void work() {
    for (std::function<void()> task; tasks.pop(task), task; task = {}) {
      try {
        task();
      } catch (...) {
        const std::scoped_lock lock(mutex);
        if (!failure) failure = std::current_exception();
      }
    }
  }
  void throw_failure() {
    const std::scoped_lock lock(mutex);
    if (failure) std::rethrow_exception(failure);
  }

  tbb::concurrent_bounded_queue<std::function<void()>> tasks;
  std::mutex mutex;
  std::exception_ptr failure;
  std::vector<std::jthread> threads;
};

Workers::Workers(size_t count, size_t most_waiting_tasks) : state_(std::make_unique<State>()) {
  state_->tasks.set_capacity(static_cast<std::ptrdiff_t>(most_waiting_tasks));
  while (state_->threads.size() < count) state_->threads.emplace_back(&State::work, state_.get());
}

Workers::~Workers() = default;

void Workers::submit(std::function<void()> task) {
  state_->throw_failure();
  state_->tasks.push(std::move(task));
}

void Workers::finish() {
  state_->stop();
  state_->throw_failure();
}

}  // namespace octavo
