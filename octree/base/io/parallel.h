// Parallel loops, without the headers of oneTBB, which are slow to compile.
#pragma once

#include <functional>
#include <initializer_list>

namespace octavo {

/// Runs `work`, and whatever it starts through this header, on at most `count` threads.
void with_threads(unsigned count, const std::function<void()>& work);

size_t thread_count();
/// Of the calling thread, below thread_count().
size_t thread_index();

/// Calls work(begin, end) over [0, count) in pieces of about `grain`.
void parallel_ranges(size_t count, size_t grain, const std::function<void(size_t, size_t)>& work);

struct Stage {
  enum Order { kInOrder, kParallel };
  Order order;
  std::function<void(size_t slot)> run;
};

/// How many items a pipeline has in flight. The caller keeps that many slots for their data.
inline size_t pipeline_slot_count() { return 4 * thread_count(); }

/// Passes items through the stages until `produce` returns false. It fills slots one at a time.
/// The last stage must be in order, since that is what frees the slots in turn.
void run_pipeline(const std::function<bool(size_t slot)>& produce,
                  std::initializer_list<Stage> stages);

}  // namespace octavo
