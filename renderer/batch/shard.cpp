#include "renderer/batch/shard.h"

#include <array>
#include <charconv>
#include <cstdlib>

#include "octree/base/error.h"
#include "octree/base/text/words.h"
#include "scenes/cameras/camera_list.h"
#include "scenes/settings/kinds.h"

namespace octavo {
namespace {

std::optional<u32> variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr) return std::nullopt;
  const std::string_view text = value;
  u32 number = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), number);
  if (failure != std::errc() || end != text.end())
    throw Error("{} is {}, not a count", name, quoted_text(text));
  return number;
}

// MPI comes first, since its ranks inherit the variables of the Slurm task that started them. A
// batch script has SLURM_NTASKS too, though it runs once: only srun sets the size of a step.
std::optional<Shard> rank_in_job() {
  constexpr std::array<std::array<const char*, 3>, 3> kLaunchers = {
      {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"},
       {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID"},
       {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"}}};
  for (const auto& [rank_name, size_name, local_name] : kLaunchers) {
    const auto rank = variable(rank_name);
    const auto size = variable(size_name);
    if (!rank || !size) continue;
    if (*rank >= *size) throw Error("{} is {}, and {} only {}", rank_name, *rank, size_name, *size);
    const auto local = variable(local_name);
    return Shard{*rank, *size, local ? local : variable("SLURM_LOCALID")};
  }
  return std::nullopt;
}

std::optional<Shard> task_in_array() {
  const auto id = variable("SLURM_ARRAY_TASK_ID");
  const auto count = variable("SLURM_ARRAY_TASK_COUNT");
  if (!id || !count) return std::nullopt;
  const u32 first = variable("SLURM_ARRAY_TASK_MIN").value_or(0);
  const u32 step = std::max(variable("SLURM_ARRAY_TASK_STEP").value_or(1), 1U);
  const u32 last = first + (*count - 1) * step;
  if (*id < first || (*id - first) / step >= *count ||
      variable("SLURM_ARRAY_TASK_MAX").value_or(last) != last)
    throw Error("the job array's numbers are not evenly spaced: give --shard I/N");
  return Shard{(*id - first) / step, *count, {}};
}

}  // namespace

Shard Shard::from_environment() {
  const std::optional<Shard> rank = rank_in_job();
  const std::optional<Shard> task = task_in_array();
  if (!rank && !task)
    throw Error("auto needs mpirun, srun or a Slurm job array, and none started this process");
  const Shard inner = rank.value_or(Shard{});
  const Shard outer = task.value_or(Shard{});
  return {outer.index * inner.count + inner.index, outer.count * inner.count,
          inner.index_on_machine};
}

Shard Shard::parse(const std::string& text) {
  if (lower_case(text) == "auto") return from_environment();
  const auto numbers = numbers_in(text, 2, '/');
  const u32 count = whole_in_range(numbers[1], {1, kMaxFrames});
  if (numbers[0] >= count)
    throw Error("shards count from 0, so the last of {} is {}/{}", count, count - 1, count);
  return {whole_in_range(numbers[0], {0, kMaxFrames}), count, {}};
}

}  // namespace octavo
