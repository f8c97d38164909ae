// octree/base/io/parallel.h on the standard library's threads, for ThreadSanitizer, which cannot
// see the locks inside a system's oneTBB. It keeps the header's promises, and no more.
#include <condition_variable>
#include <future>
#include <mutex>
#include <utility>
#include <vector>

#include "octree/base/io/parallel.h"

namespace octavo {
namespace {

thread_local size_t own_count = 1;
thread_local size_t own_index = 0;

void on_all_threads(const std::function<void()>& work) {
  std::vector<std::future<void>> threads;
  for (size_t index = 0; index < own_count; ++index) {
    threads.push_back(std::async(std::launch::async, [&work, index, count = own_count] {
      own_count = count;
      own_index = index;
      work();
    }));
  }
  for (std::future<void>& thread : threads) thread.get();
}

// Lets items through one stage in their order. Each has a lock of its own, so that passing one
// says nothing about the others.
class Gate {
 public:
  /// Returns false if the pipeline has failed.
  bool wait_for(size_t item) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return is_broken_ || passed_ == item; });
    return !is_broken_;
  }
  void pass(bool has_failed = false) {
    const std::scoped_lock lock(mutex_);
    ++passed_;
    is_broken_ = is_broken_ || has_failed;
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  size_t passed_ = 0;
  bool is_broken_ = false;
};

bool run_stages(std::initializer_list<Stage> stages, std::vector<Gate>& gates, size_t item) {
  auto gate = gates.begin();
  for (const Stage& stage : stages) {
    if (stage.order == Stage::kInOrder && !gate->wait_for(item)) return false;
    stage.run(item % pipeline_slot_count());
    if (stage.order == Stage::kInOrder) (gate++)->pass();
  }
  return true;
}

}  // namespace

void with_threads(unsigned count, const std::function<void()>& work) {
  own_count = count;
  work();
}

size_t thread_count() { return own_count; }

size_t thread_index() { return own_index; }

void parallel_ranges(size_t count, size_t grain, const std::function<void(size_t, size_t)>& work) {
  if (count <= grain) return work(0, count);
  on_all_threads([&] { work(count * own_index / own_count, count * (own_index + 1) / own_count); });
}

void run_pipeline(const std::function<bool(size_t slot)>& produce,
                  std::initializer_list<Stage> stages) {
  std::vector<Gate> gates(stages.size());
  std::mutex producing;
  size_t produced = 0;
  bool has_more = true;
  const auto take = [&](size_t& item) {
    const std::scoped_lock lock(producing);
    item = produced++;
    return has_more = std::exchange(has_more, false) && produce(item % pipeline_slot_count());
  };
  on_all_threads([&] {
    try {
      for (size_t item = 0; take(item) && run_stages(stages, gates, item);) continue;
    } catch (...) {
      for (Gate& gate : gates) gate.pass(true);
      throw;
    }
  });
}

}  // namespace octavo
