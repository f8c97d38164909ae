#include "octree/base/io/parallel.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include <cassert>
#include <span>

namespace octavo {

void with_threads(unsigned count, const std::function<void()>& work) {
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, count);
  tbb::task_arena(static_cast<int>(count)).execute(work);
}

size_t thread_count() { return static_cast<size_t>(tbb::this_task_arena::max_concurrency()); }

size_t thread_index() { return static_cast<size_t>(tbb::this_task_arena::current_thread_index()); }

// Both loops are isolated: a thread that waits inside a pipeline's stage must not start on another
// item of that pipeline, which would share its thread-local buffers and hold the stage up.

void parallel_ranges(size_t count, size_t grain, const std::function<void(size_t, size_t)>& work) {
  if (count <= grain) return work(0, count);
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(tbb::blocked_range<size_t>(0, count, grain),
                      [&](const auto& range) { work(range.begin(), range.end()); });
  });
}

void run_pipeline(const std::function<bool(size_t slot)>& produce,
                  std::initializer_list<Stage> stages) {
  assert(std::prev(stages.end())->order == Stage::kInOrder);
  constexpr auto kInOrder = tbb::filter_mode::serial_in_order;
  const size_t slot_count = pipeline_slot_count();
  size_t item = 0;
  auto chain = tbb::make_filter<void, size_t>(kInOrder, [&](tbb::flow_control& control) {
    const size_t slot = item++ % slot_count;
    if (!produce(slot)) control.stop();
    return slot;
  });
  for (const Stage& stage : std::span(stages).first(stages.size() - 1)) {
    const auto mode = stage.order == Stage::kParallel ? tbb::filter_mode::parallel : kInOrder;
    chain = chain & tbb::make_filter<size_t, size_t>(mode, [&stage](size_t slot) {
              stage.run(slot);
              return slot;
            });
  }
  const auto last = tbb::make_filter<size_t, void>(
      kInOrder, [&](size_t slot) { std::prev(stages.end())->run(slot); });
  tbb::this_task_arena::isolate([&] { tbb::parallel_pipeline(slot_count, chain & last); });
}

}  // namespace octavo
