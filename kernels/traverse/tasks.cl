// How a launch's rays or pixels are dealt out. Work-groups get runs of them, and within a group
// each lane takes the next as it becomes idle.
#pragma once

#include "kernels/shared/launch.h"
#include "kernels/traverse/prelude.cl"

// For kernels with a work-item for each thing, which the host lays out in rows.
INLINE u32 item_index() { return (u32)(get_global_id(1) * get_global_size(0) + get_global_id(0)); }

typedef struct {
  __local u32* taken;
  __global u32* runs_taken;  // 0 between launches
  u32 count;
} Tasks;

// Declares `tasks` at the top of a kernel, before OPEN_OCTREE_FOR_RAYS and its barrier.
#define SHARE_TASKS(runs_taken, count)       \
  __local u32 taken_tasks;                   \
  if (get_local_id(0) == 0) taken_tasks = 0; \
  const Tasks tasks = {&taken_tasks, runs_taken, count}

#if LANES == 1
// Groups get runs in turn. A GPU evens out the load by starting groups as others end.
INLINE bool take_task(const Tasks* tasks, u32* task) {
  const u32 taken = atomic_inc(tasks->taken);
  const u32 run = taken / TASKS_PER_RUN * (u32)get_num_groups(0) + (u32)get_group_id(0);
  *task = run * TASKS_PER_RUN + taken % TASKS_PER_RUN;
  return *task < tasks->count;
}
#else
// A group takes the next run when it needs one, since PoCL gives a core its share of the groups all
// at once. Every group but that of the last run asks once in vain, and the last to ask resets.
INLINE bool take_task(const Tasks* tasks, u32* task) {
  *task = *tasks->taken;
  if (*task % TASKS_PER_RUN == 0 && *task < tasks->count) {
    const u32 run = atomic_inc(tasks->runs_taken);
    if (run + 1 == (tasks->count - 1) / TASKS_PER_RUN + get_num_groups(0))
      atomic_xchg(tasks->runs_taken, 0);
    *task = run * TASKS_PER_RUN;
  }
  *tasks->taken = *task + 1;
  return *task < tasks->count;
}
#endif

// For rays that gain nothing from being beside their neighbours. One counter for the whole GPU ends
// all groups together. The host clears it.
INLINE bool take_scattered_task(const Tasks* tasks, u32* task) {
  if (LANES > 1) return take_task(tasks, task);
  *task = atomic_inc(tasks->runs_taken);
  return *task < tasks->count;
}
