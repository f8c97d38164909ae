// How a launch's rays or pixels are dealt out. Work-groups get runs of them in turn, and within a
// group each lane takes the next as it becomes idle.

// For kernels with a work-item for each thing, which the host lays out in rows.
INLINE u32 item_index() { return (u32)(get_global_id(1) * get_global_size(0) + get_global_id(0)); }

typedef struct {
  __local u32* taken;
  u32 count;
} Tasks;

// Declares `tasks` at the top of a kernel, before OPEN_SPACE and its barrier.
#define SHARE_TASKS(count)                   \
  __local u32 taken_tasks;                   \
  if (get_local_id(0) == 0) taken_tasks = 0; \
  const Tasks tasks = {&taken_tasks, count}

INLINE bool take_task(const Tasks* tasks, u32* task) {
  const u32 taken = LANES > 1 ? (*tasks->taken)++ : atomic_inc(tasks->taken);
  const u32 run = taken / TASKS_PER_RUN * (u32)get_num_groups(0) + (u32)get_group_id(0);
  *task = run * TASKS_PER_RUN + taken % TASKS_PER_RUN;
  return *task < tasks->count;
}
